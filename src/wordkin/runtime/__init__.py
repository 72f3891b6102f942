"""What the machine offers: threads, memory, a cache, progress bars and Dask."""
