"""Each takes a reader, and yields a sentence for each fault that it finds."""
