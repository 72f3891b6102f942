"""One reader for each way in which a wordnet or a taxonomy is published."""
