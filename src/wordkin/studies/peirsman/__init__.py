"""Peirsman (2008): which contexts find similar words, and which related ones."""
