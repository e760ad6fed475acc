"""The Studies page: a module for each of its tabs."""
