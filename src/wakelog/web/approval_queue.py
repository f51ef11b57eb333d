"""Approval requests as pages list them."""

from typing import NamedTuple

from wakelog.access import Caller
from wakelog.fleet.approvals import reading
from wakelog.model.approvals import Approval
from wakelog.model.pages import Page
from wakelog.storage.reader import Reader
from wakelog.web.naming import agent_names, member_names

ON_HOME = 3


class Queue(NamedTuple):
    page: Page[Approval]
    pending: int
    agents: dict[str, str]
    members: dict[str, str]


def queue_of(reader: Reader, caller: Caller, page: Page[Approval]) -> Queue:
    return Queue(
        page,
        reading.count(reader, caller, reading.IS_PENDING),
        agent_names(reader, (one.agent for one in page.items)),
        member_names(reader, (one.answered_by for one in page.items if one.answered_by)),
    )


def for_home(reader: Reader, caller: Caller) -> Queue:
    return queue_of(reader, caller, reading.pending(reader, caller, limit=ON_HOME))
