"""How words are used: senses, facets, word classes and maps."""
