"""The tuned models' adapter and its branches."""
