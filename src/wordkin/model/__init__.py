"""A model's arrays, their weights and their storage."""
