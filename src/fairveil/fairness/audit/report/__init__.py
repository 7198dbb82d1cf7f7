"""An audit's tables, plots and page."""
