"""Public data sets, training, and what the commands that train have in common."""
