"""Which strings of a record are scanned, and what their labels say of them."""
