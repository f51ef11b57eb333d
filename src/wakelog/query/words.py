"""How text is folded and cut into words. This is part of the stored format."""

import unicodedata
from collections.abc import Callable

# Stands between two values, so that no phrase spans them. Text cannot produce it.
BREAK = "|"
_JOINT = "\x1e"

# Scripts written without spaces. Each character is a word, so a phrase is a substring.
_UNSPACED = (
    (0x0E00, 0x0E7F), (0x1100, 0x11FF), (0x3005, 0x3007), (0x3040, 0x31FF), (0x3400, 0x9FFF),
    (0xAC00, 0xD7FF), (0xF900, 0xFAFF), (0x20000, 0x323AF),
)  # fmt: skip
# Accents and variation selectors vanish. A stroke is an accent that Unicode does not decompose.
_PLAIN = str.maketrans("øłđħı", "oldhi") | dict.fromkeys([*range(0x300, 0x370), *range(0xFE00, 0xFE10)])


class _CharacterTable(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self._convert(chr(code))
        if code <= 0xFFFF:
            self[code] = converted
        return converted


def _in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _fold_character(character: str) -> str:
    if character == _JOINT:
        return BREAK
    if not _in_word(character):
        return " "
    parts = unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN)
    return "".join(part if _in_word(part) else " " for part in parts)


def _space_out(character: str) -> str:
    code = ord(character)
    return f" {character} " if any(low <= code <= high for low, high in _UNSPACED) else character


_FOLDED = _CharacterTable(_fold_character)
_SPACED = _CharacterTable(_space_out)
_FOLDED_ASCII = "".join(map(_fold_character, map(chr, range(128)))).encode().ljust(256)


def fold(value: str) -> str:
    """A field's value without its case."""
    return value.lower() if value.isascii() else unicodedata.normalize("NFC", value.casefold())


def spaced_words(values: list[str]) -> str:
    """The words of all the values, with spaces between words and a `BREAK` between values."""
    text = f" {_JOINT} ".join(values)
    if text.count(_JOINT) >= len(values):
        text = f" {_JOINT} ".join(value.replace(_JOINT, " ") for value in values)
    if text.isascii():
        return text.encode().translate(_FOLDED_ASCII).decode()
    return unicodedata.normalize("NFC", text.translate(_FOLDED)).translate(_SPACED)


def words(text: str) -> tuple[str, ...]:
    return tuple(spaced_words([text]).split())
