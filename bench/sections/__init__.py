"""One module a section: a docstring for `--help`, and `run(bench: Bench) -> None`.

A section that sets `BY_DEFAULT = False` runs only when it is named.
"""
