"""Files that people read, such as Word files and web pages, and archives of them."""
