"""From results files to scoreboards, comparisons and trends."""
