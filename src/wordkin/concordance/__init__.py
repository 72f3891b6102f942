"""Finding counted occurrences again, as corpus lines."""
