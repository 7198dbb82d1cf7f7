"""Keep a record's own character offsets pointing at the same text."""
