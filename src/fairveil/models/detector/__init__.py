"""Train and score detectors."""
