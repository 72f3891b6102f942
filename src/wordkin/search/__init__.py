"""Rules for a search engine: what queries ask for, what the documents hold, and what would bring the two together."""
