"""The Python client. Its logic is written once, as coroutines; `blocking` makes the plain twins."""
