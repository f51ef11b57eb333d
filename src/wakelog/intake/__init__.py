"""Ways into the log other than its own event format."""
