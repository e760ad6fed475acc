"""Measuring models, and the paper's tables."""
