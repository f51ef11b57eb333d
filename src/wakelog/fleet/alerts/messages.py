"""An event as a webhook's body."""

import html
from typing import Any
from urllib.parse import quote

from wakelog.log.sentences import Told
from wakelog.model.alerts import Format
from wakelog.model.events import encode


def body_of(told: Told, format: Format, site_url: str) -> bytes:
    event, text = told.event, "".join(piece.text for piece in told.sentence)
    link = f"{site_url.rstrip('/')}/activity"
    if event.seq:
        link += f"?open={quote(event.id, safe='')}"
    if format == "slack":
        return encode(_for_slack(text, told.aside, event.type, link))
    return encode({"type": event.type, "timestamp": event.time, "text": text, "url": link, "data": event})


def _for_slack(text: str, aside: str, type: str, link: str) -> dict[str, Any]:
    """Agents' words stand in plain text, where Slack makes no mention, link or emphasis of them."""
    sentences = [{"type": "section", "text": _plain(words)} for words in (text, aside) if words.strip()]
    source = [_plain(type), {"type": "mrkdwn", "text": f"<{_escaped(link)}|Open in Wakelog>"}]
    return {
        "text": _escaped(text),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": [*sentences, {"type": "context", "elements": source}],
    }


def _plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": _escaped(text), "emoji": False}


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)
