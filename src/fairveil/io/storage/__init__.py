"""Open inputs, decode them, and publish outputs whole."""
