"""Our method: the smallest change to each row that evens out he and she."""
