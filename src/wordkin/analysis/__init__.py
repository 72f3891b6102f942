"""How words are used: senses, word classes, maps, and differences between corpora."""
