"""A PDF that sets untrusted text in any script, and sets plain text quickly."""

import string
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from fpdf import FPDF

from wakelog.exports.pdf.fonts import BOLD, REGULAR, Font, fonts_for

Colour = tuple[int, int, int]

_OWN_CHARACTERS = set(string.ascii_letters + string.digits + string.punctuation + " ·…")
_EMOJI_STYLES = "\ufe0e\ufe0f"


class Style(NamedTuple):
    size: float
    colour: Colour
    bold: bool = False
    """For the report's own words only."""

    @property
    def leading(self) -> float:
        return self.size * 1.35


class Sheet(FPDF):
    def __init__(self, texts: Iterable[str], folder: Path) -> None:
        """`texts` is all that will be set, beside ASCII. The fonts are kept in `folder` meanwhile."""
        super().__init__(unit="pt", format="A4")
        self.set_auto_page_break(False)
        self.alias_nb_pages("")
        self.c_margin = 0
        used = _OWN_CHARACTERS.union(*map(_tidy, texts))
        self._family_of: dict[str, str] = {}
        self._colour: Colour | None = None
        self._widths: dict[str, float] = {}
        self._shaped = {one for one in used if _is_mark(one)}
        fonts = fonts_for(used)
        for number, font in enumerate(fonts):
            self._add(family := f"font{number}", font, REGULAR, folder)
            self._family_of |= dict.fromkeys(font.characters, family)
            self._widths |= {one: self.fonts[family].cw[ord(one)] / 1000 for one in font.characters}  # type: ignore[index]
            self._shaped |= font.characters if font.shaped else set()
        self._add("bold", Font(fonts[0].path, _OWN_CHARACTERS), BOLD, folder)
        self.set_fallback_fonts([f"font{number}" for number in range(1, len(fonts))])
        undrawn = used - self._family_of.keys()
        self._spellings = {ord(one): f"<U+{ord(one):04X}>" for one in undrawn}
        self._spellings |= dict.fromkeys(map(ord, _EMOJI_STYLES), "")

    def wrap(self, text: str, style: Style, width: float) -> Iterator[str]:
        """Lines for `put`. A character that cannot be drawn is spelled out."""
        text = _tidy(text).translate(self._spellings)
        edges = [0, *accumulate(map(self._widths.__getitem__, text))]
        start = 0
        while start < len(text):
            end = max(start + 1, bisect_right(edges, edges[start] + width / style.size) - 1)
            if end < len(text):
                end = _break_before(text, start, end)
            yield text[start:end]
            start = end + text.startswith(" ", end)

    def measure(self, line: str, style: Style) -> float:
        return sum(map(self._widths.__getitem__, line)) * style.size

    def put(self, x: float, top: float, line: str, style: Style) -> None:
        if self._colour != style.colour:
            self._colour = style.colour
            self.set_text_color(*style.colour)
        if line.isascii():
            self._run(x, top, line, "bold" if style.bold else "font0", style)
        elif self._shaped.isdisjoint(line):
            for family, characters in groupby(line, self._family_of.__getitem__):
                self._run(x, top, run := "".join(characters), family, style)
                x += self.measure(run, style)
        else:
            self.set_font("font0", size=style.size)
            self.set_text_shaping(True)
            self.set_xy(x, top)
            self.cell(h=1.4 * style.size, text=line)
            self.set_text_shaping(False)

    def turn_to(self, page: int) -> None:
        self.page = page
        self.current_font_is_set_on_page = False

    def _run(self, x: float, top: float, text: str, family: str, style: Style) -> None:
        if (self.font_family, self.font_size_pt) != (family, style.size):
            self.set_font(family, size=style.size)
        self.text(x, top + style.size, text)

    def _add(self, family: str, font: Font, weight: int, folder: Path) -> None:
        (path := folder / f"{family}.ttf").write_bytes(font.cut(weight))
        self.add_font(family, fname=path)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _break_before(text: str, start: int, end: int) -> int:
    """At a space if one is near, and never between a letter and its marks."""
    if (space := text.rfind(" ", start + 1, end + 1)) > 0 and (end - space) * 2 < end - start:
        return space
    return next((place for place in range(end, start, -1) if not _is_mark(text[place])), end)
