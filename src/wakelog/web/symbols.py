"""Icons, and the icon and colour that each status has on every page."""

import json
from functools import cache
from pathlib import Path

from markupsafe import Markup

ICONS = json.loads((Path(__file__).parent / "static/vendor/lucide/icons.json").read_bytes())

LOOKS = {
    ("circle-dot", "info"): "running started resumed",
    ("circle-check", "good"): "done completed approved delivered active connected",
    ("clock", "warn"): "waiting pending requested overdue",
    ("triangle-alert", "warn"): "soft_breach agent_silent activity_overdue",
    ("circle-pause", "warn"): "paused",
    ("circle-x", "bad"): "failed denied killed",
    ("circle-alert", "bad"): "error hard_breach catastrophic_breach",
    ("triangle-alert", "bad"): "agent_error agent_looping retention_failing webhook_failing",
    ("moon", "neutral"): "sleeping",
    ("circle-stop", "neutral"): "stopped",
    ("ban", "neutral"): "cancelled declined retired revoked",
    ("hourglass", "neutral"): "expired",
}
STATUSES = {status: look for look, statuses in LOOKS.items() for status in statuses.split()}


@cache
def icon(name: str) -> Markup:
    return Markup(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{ICONS[name]}</svg>')


def status_look(status: str) -> tuple[str, str]:
    """The icon and tone of a status."""
    return STATUSES.get(status.lower(), ("circle-dashed", "neutral"))
