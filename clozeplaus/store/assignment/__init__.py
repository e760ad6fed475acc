"""Who gets which item: who holds a place on each, and what a rater is given next."""
