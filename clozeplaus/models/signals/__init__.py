"""Signals: the raw quantities that models read from pretrained resources."""
