"""Measures of a model's bias, and of the meaning that it keeps."""
