"""What usage costs, where the money went, and the limits on it."""
