"""Hugging Face token classifiers: fetching them, running them and reading their labels."""

ENCODER = "built-in"
"""What the encoder inside the package is called, wherever a model's name is asked for."""
