"""`wakelog demo`: an invented company, whose agents use the real client against a real server."""
