"""A person's decisions on pairs of words, kept in a plain file."""
