"""The sections of Home, from the top. Each is drawn only for those who have its permission."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wakelog.access import Caller
from wakelog.model.team import Permission
from wakelog.storage.reader import Reader
from wakelog.web import approval_queue, attention_card, home_content


class Section(NamedTuple):
    name: str
    """Its template is `home/NAME.html`. One that prints nothing takes no room."""
    load: Callable[[Reader, Caller], Any]
    """The template has the result as `data`."""
    topics: str
    """It is drawn again, alone, when one of these changes."""
    permission: Permission | None = None


SECTIONS = [
    Section("attention", attention_card.for_home, attention_card.TOPICS),
    Section("approvals", approval_queue.for_home, "approvals", "log"),
    Section("activities", home_content.activities, "activities", "activities"),
    Section("conversations", home_content.conversations, "messages", "message"),
    Section("agents", home_content.agents_by_status, "agents"),
    Section("events", home_content.latest_events, "events", "log"),
]
