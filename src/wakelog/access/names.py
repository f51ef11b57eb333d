"""Readable ids, made from names."""

import itertools
import re
from collections.abc import Callable

from wakelog.query.words import words


def free_slug(name: str, fallback: str, taken: Callable[[str], object]) -> str:
    """`Ada Lovelace` gives `ada-lovelace`, then `ada-lovelace-2`."""
    stem = "-".join(re.findall(r"[a-z0-9]+", " ".join(words(name))))[:48].rstrip("-") or fallback
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(slug for slug in itertools.chain([stem], numbered) if not taken(slug))
