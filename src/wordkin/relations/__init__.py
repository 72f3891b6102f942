"""Sorting a word's neighbours into synonyms, opposites and the rest, and saying why."""
