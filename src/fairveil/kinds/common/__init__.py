"""What several kinds share: the text as they read it, word lists, codes and spoken numbers."""
