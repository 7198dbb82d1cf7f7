"""Records in, records out: a reader and a writer for each format."""
