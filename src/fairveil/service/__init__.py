"""HTTP: a proxy for language models, and Presidio's interface."""
