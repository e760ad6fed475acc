"""A room of phones with its projector screen, and one visitor against the model."""
