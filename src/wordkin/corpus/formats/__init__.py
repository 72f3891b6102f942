"""One reader for each format that a corpus may have."""
