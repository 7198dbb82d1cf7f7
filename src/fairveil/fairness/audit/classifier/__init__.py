"""Audit any classifier on the user's rows, and on copies with other genders or other names."""
