"""Finds a Noto font for each character, and cuts it down to those that are used."""

import io
import unicodedata
from collections.abc import Iterator
from importlib.metadata import files
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

REGULAR, BOLD = 400, 600

_FIRST = "NotoSans[wght].ttf"
_INSTALLED = Path("/usr/share/fonts")
# The rest need a shaping engine, which is far slower.
_UNSHAPED = (_FIRST, "NotoSansCJK", "NotoEmoji", "NotoSansSymbols", "NotoSansMath")
# Controls, and characters that would reorder or hide the text around them.
_NEVER_DRAWN = ("Cc", "Cf", "Co", "Cs", "Cn")
_JOINERS = "\u200c\u200d"


class Font(NamedTuple):
    path: Path
    characters: set[str]

    @property
    def shaped(self) -> bool:
        return not self.path.name.startswith(_UNSHAPED)

    def cut(self, weight: int) -> bytes:
        """A static font of these characters. The PDF library would take many seconds over a whole one."""
        face, wanted = _face(self.path), hb.SubsetInput()
        wanted.unicode_set.update(hb.Set(map(ord, self.characters | {" "})))
        wanted.flags = hb.SubsetFlags.NOTDEF_OUTLINE
        wanted.pin_all_axes_to_default(face)
        wanted.pin_axis_location(face, "wght", weight)
        cut = wanted.subset(face)
        return bytes(cut.blob.data) if "glyf" in cut.table_tags else _as_truetype(cut, self.path.stem)


def fonts_for(characters: set[str]) -> list[Font]:
    """The Latin one comes first. A character that no font has is in none."""
    wanted = {one for one in characters if one in _JOINERS or unicodedata.category(one) not in _NEVER_DRAWN}
    fonts = []
    for path in _paths():
        covered = _face(path).unicodes
        if found := {one for one in wanted if ord(one) in covered}:
            fonts.append(Font(path, found))
        if not (wanted := wanted - found):
            break
    return fonts


def _as_truetype(face: hb.Face, name: str) -> bytes:
    """CFF outlines are embedded under a custom encoding, in which some PDF readers cannot find text."""
    font, builder = hb.Font(face), FontBuilder(face.upem, isTTF=True)
    ids = {".notdef": 0} | {f"u{code:X}": font.get_nominal_glyph(code) for code in face.unicodes}
    glyphs = {}
    for glyph, id in ids.items():
        pen = TTGlyphPen(None)
        font.draw_glyph_with_pen(id, Cu2QuPen(pen, max_err=2, reverse_direction=True))
        glyphs[glyph] = pen.glyph()
    builder.setupGlyphOrder(list(ids))
    builder.setupCharacterMap({code: f"u{code:X}" for code in face.unicodes})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(
        {glyph: (font.get_glyph_h_advance(id), glyphs[glyph].xMin) for glyph, id in ids.items()}
    )
    builder.setupHorizontalHeader(ascent=face.upem, descent=-face.upem // 4)
    builder.setupNameTable({"familyName": name, "styleName": "Regular"})
    builder.setupPost()
    builder.save(file := io.BytesIO())
    return file.getvalue()


def _paths() -> Iterator[Path]:
    for package in ("manimgx-fonts", "manimgx-fonts-cjk"):
        shipped = (Path(file.locate()) for file in files(package) or [] if file.suffix in (".ttf", ".ttc"))
        upright = (path for path in shipped if "Italic" not in path.name)
        yield from sorted(upright, key=lambda path: (path.name != _FIRST, path.name))
    yield from sorted(_INSTALLED.rglob("Noto*-Regular.ttf"))


def _face(path: Path) -> hb.Face:
    return hb.Face(hb.Blob.from_file_path(path))
