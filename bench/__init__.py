"""Benchmarks of a real server on loopback. Run them with `scripts/bench`."""
