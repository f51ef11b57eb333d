"""Takes the text out of an activity, for a sign-off. Its id, statuses and times stay."""

from wakelog.fleet.private_text import ERASED
from wakelog.storage.reader import Reader
from wakelog.storage.schema.activities import activities, activity_history
from wakelog.storage.schema.agents import inbox
from wakelog.storage.transaction import Transaction


def activity_agent(reader: Reader, id: str) -> str | None:
    activity = reader.find(activities, id)
    return activity.agent if activity else None


def erase_activity(tx: Transaction, id: str) -> None:
    if (activity := tx.find(activities, id)) is None:
        return
    texts = {"title": ERASED, "summary": activity.summary and ERASED, "latest": None, "resource_url": None}
    tx.update(activities, activities.c.id == id, erased=True, **texts)
    tx.update(activity_history, activity_history.c.activity == id, text=ERASED, digest=None)
    tx.update(inbox, inbox.c.activity == id, inbox.c.kind.in_(("reminder", "refresh")), text=None)
    tx.signal("activities", activity.agent)
