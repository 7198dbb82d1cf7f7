"""Turn spans into edits: link mentions to people, and choose what stands in for them."""
