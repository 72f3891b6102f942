"""One writer for each format that `export` offers."""
