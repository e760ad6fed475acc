"""All that a rater meets. A press comes in from their card, and the next screen goes out."""
