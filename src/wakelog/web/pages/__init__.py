"""The dashboard. Each module lists its handlers in `routes`."""
