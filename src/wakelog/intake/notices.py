"""What an agent should hear with any reply, because a server cannot wake it."""

from typing import NamedTuple

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.agents.state import INACTIVE, strongest
from wakelog.fleet.agents.tracking import note_contact
from wakelog.fleet.inbox.leases import as_item
from wakelog.fleet.inbox.polling import Attendance
from wakelog.model.inbox import Item
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import inbox
from wakelog.storage.store import Store


class Notices(NamedTuple):
    hold: str | None
    """In words for the model."""
    items: list[Item]
    more: bool


async def note_presence(store: Store, agent: Caller) -> None:
    """A new agent is stopped, and its inbox shut, until it first makes contact."""
    if (await store.read(agent.company, visible_agent, agent, agent.id)).reported is None:
        await store.write(agent.company, note_contact, [agent.id])
    else:
        store.part(Attendance).note(agent)


def hold_on(reader: Reader, agent: Caller) -> str | None:
    row = visible_agent(reader, agent, agent.id)
    if (hold := strongest(row.member_hold, row.budget_hold)) is None:
        return None
    by = "a member" if row.member_hold else "its budget"
    return f"The agent {agent.id} is on hold in Wakelog: {by} has {hold} it. Stop work until that is lifted."


def look(reader: Reader, agent: Caller, most: int) -> Notices:
    """Takes no lease, so another process of the same agent can still take these items."""
    if visible_agent(reader, agent, agent.id).status in INACTIVE:
        return Notices(hold_on(reader, agent), [], more=False)
    free = reader.select(inbox, inbox.c.agent == agent.id, inbox.c.leased_until <= reader.now)
    rows = reader.all(free.order_by(inbox.c.number).limit(most + 1))
    return Notices(None, [as_item(row, attempts=row.attempts) for row in rows[:most]], len(rows) > most)
