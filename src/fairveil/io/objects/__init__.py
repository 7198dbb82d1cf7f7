"""Python's own values, and data frames."""
