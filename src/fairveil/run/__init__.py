"""Records in, records out, one chunk at a time."""
