"""Labelled text: the formats that it comes in, and readers for public corpora."""
