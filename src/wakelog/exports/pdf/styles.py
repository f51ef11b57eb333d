"""The report's measures, in points, and its type."""

from wakelog.exports.pdf.sheet import Style

LEFT, RIGHT, TOP, BOTTOM = 40.0, 555.0, 44.0, 792.0
WIDTH = RIGHT - LEFT

INK, GREY, RULE, PANEL, ACCENT = (24, 27, 35), (96, 102, 116), (222, 225, 231), (245, 246, 249), (79, 91, 213)

TITLE = Style(20, INK, bold=True)
FIGURE = Style(13, INK)
HEADING = Style(9.5, INK, bold=True)
TEXT = Style(9, INK)
LABEL = Style(9, GREY)
COLUMN = Style(7.5, GREY, bold=True)
CELL = Style(7.5, INK)
ASIDE = Style(6.5, GREY)
