"""Scoring many items: in parts that are kept as they finish, here or on a cluster."""
