"""What all torch training shares."""
