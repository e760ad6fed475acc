"""CLAIRE, other training data and the bundled examples."""
