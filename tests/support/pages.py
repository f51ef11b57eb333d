"""Reads a dashboard page without a browser."""

import html
import re


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def listed(response):
    """The ids of a page's event rows, from the top."""
    assert response.status_code == 200, words(response.text)
    return [
        html.unescape(id)
        for id in re.findall(r'<details class="event"[^>]* data-id="([^"]*)"', response.text)
    ]


def sentences(response):
    return [
        words(text)
        for text in re.findall(r'class="event-text">(.*?)<span class="event-aside"', response.text)
    ]
