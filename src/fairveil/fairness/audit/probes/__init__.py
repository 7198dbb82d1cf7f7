"""The probes of language models and sentence encoders."""
