"""What differs between corpora, or between the periods of one, and how much of that is chance."""
