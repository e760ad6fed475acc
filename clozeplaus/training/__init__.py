"""Fitting heads, training adapters and encoders, and measuring the results."""
