"""What users ask about words: a space, a wordnet, both together, or vectors."""
