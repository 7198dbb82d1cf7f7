"""Model to model: give professions rows of their own, and take the stereotype out of them."""
