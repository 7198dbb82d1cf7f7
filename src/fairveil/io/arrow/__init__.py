"""Parquet, and Arrow's tables."""
