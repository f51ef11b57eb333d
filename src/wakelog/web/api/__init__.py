"""The JSON API. Each module lists its handlers in `routes`."""
