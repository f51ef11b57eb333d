"""Other products, each installed from PyPI into an environment of its own and given the same events.

The files in programs/ run inside those environments.
"""
