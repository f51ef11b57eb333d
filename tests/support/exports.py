"""Exports, read as their users would read them."""

import csv
import io

from pypdf import PdfReader

from tests.support.trail import fetch


def export(api, format, q="", **params):
    """It moves the clock past the wait between exports."""
    api.site.clock.advance(seconds=61)
    return fetch(api, "/export", format=format, q=q, **params)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))


def pages_of(content):
    return [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]
