"""Signals, heads and the table of named models."""
