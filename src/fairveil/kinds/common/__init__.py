"""What several kinds share: the text as they read it, cues, dates and keyed choices."""
