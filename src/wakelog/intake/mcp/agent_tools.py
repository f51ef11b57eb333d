"""The tools of an agent's key. Their docstrings are what a model reads."""

from typing import Annotated, Any

from msgspec import Meta

from wakelog.client.values import given
from wakelog.fleet.approvals import deciding, reading
from wakelog.fleet.inbox import leases
from wakelog.intake import notices
from wakelog.intake.mcp import activities
from wakelog.intake.mcp.tools import Call, Tool, checked_as, shortened
from wakelog.log.ingest import Ingest
from wakelog.model import limits
from wakelog.model.approvals import Approval, ApprovalRequest
from wakelog.model.events import encode
from wakelog.model.inbox import Item
from wakelog.model.problems import BadInput

INSTRUCTIONS = (
    "Wakelog is where people follow your work. Open an activity only for work that outlasts your reply, such "
    "as a review, a wait for someone or an outcome to check later, and close it afterwards. A question "
    "that you answer now needs none. Log milestones and not steps. Ask for approval before anything costly "
    "or hard to undo. Any result may end with items from your inbox: deal with them."
)
ITEMS_IN_A_RESULT = 3
ITEMS_AT_ONCE = 20

_SHORT_ITEM = 600

# Many clients give up on a call after a minute.
Wait = Annotated[int, Meta(ge=0, le=50)]


async def log_event(
    call: Call,
    type: str,
    note: str | None = None,
    task: str | None = None,
    task_title: str | None = None,
    payload: dict[str, Any] | None = None,
    id: str | None = None,
) -> str:
    """Record a milestone in the permanent log, which the whole company can search: a task started, completed
    or failed, a deployment, the use of a credential. Do not log each step or tool call, or anything private.

    Args:
        type: category.verb in lower case, such as task.completed or deployment.failed.
        note: What happened, in a sentence.
        task: An id that you give to all the events of one task.
        task_title: What that task is, in a few words.
        payload: Facts to search by later, such as {"environment": "production"}.
        id: An id for this event, so that sending it again stores it once.
    """
    event = given(type=type, note=note, task=task, task_title=task_title, payload=payload, id=id)
    receipt = await call.store.part(Ingest).take(call.caller, encode(event))
    if receipt.rejected:
        raise BadInput(receipt.rejected[0].detail)
    return "Logged." if receipt.accepted else "It was logged already."


async def ask_approval(
    call: Call,
    title: str,
    detail: str | None = None,
    amount_usd: float | None = None,
    activity: str | None = None,
    wait_seconds: Wait = 0,
) -> str:
    """Ask a person before doing something costly or hard to undo. Go ahead only once it is approved. The
    answer also comes to your inbox, and with none the request expires in four hours. Its text enters the log.

    Args:
        title: The question, such as: Refund order 5521 for $480?
        detail: What the person needs to know to decide.
        amount_usd: The money at stake.
        activity: The id of an activity that waits for the answer.
        wait_seconds: How long to wait here for the answer.
    """
    amount = None if amount_usd is None else f"{amount_usd:.12g}"
    fields = given(title=title, detail=detail, amount_usd=amount, activity=activity)
    request = checked_as(ApprovalRequest, fields)
    asked = await call.store.write(call.caller.company, deciding.ask, call.caller, request)
    return await check_approval(call, asked.id, wait_seconds)


async def check_approval(call: Call, id: str, wait_seconds: Wait = 0) -> str:
    """See whether a request for approval has been answered.

    Args:
        id: The request's id.
        wait_seconds: How long to wait here for the answer.
    """
    return _verdict(await reading.outcome(call.store, call.identify, id, wait_seconds))


async def read_inbox(call: Call) -> str:
    """Read your oldest inbox items in full: messages, scheduled work, reminders about activities and answers
    to requests for approval. Each stays until you acknowledge it or, for a reminder, update its activity."""
    found = await call.store.read(call.caller.company, notices.look, call.caller, ITEMS_AT_ONCE)
    lines = [_line(item) for item in found.items]
    more = ["More are waiting: acknowledge these to see them."] if found.more else []
    return found.hold or "\n".join(lines + more) or "Your inbox is empty."


async def acknowledge_inbox(call: Call, ids: Annotated[list[str], Meta(max_length=limits.PAGE_MOST)]) -> str:
    """Remove inbox items that you have dealt with.

    Args:
        ids: The items' ids.
    """
    removed = await call.store.write(call.caller.company, leases.acknowledge, call.caller, ids)
    return f"Removed {removed.count} of {len(ids)}."


async def postscript(call: Call) -> str:
    """What ends every result."""
    found = await call.store.read(call.caller.company, notices.look, call.caller, ITEMS_IN_A_RESULT)
    if not found.items:
        return found.hold or ""
    lines = [shortened(_line(item), _SHORT_ITEM) for item in found.items]
    more = ["More are waiting: call read_inbox."] if found.more else []
    return "\n".join(["In your inbox, until you call acknowledge_inbox:", *lines, *more])


def _line(item: Item) -> str:
    """JSON, so that one item's text cannot pass for another item."""
    about = given(activity=item.activity, conversation=item.conversation, detail=item.detail or None)
    return encode(given(id=item.id, kind=item.trigger or item.kind, text=item.text) | about).decode()


def _verdict(approval: Approval) -> str:
    advice = {
        "pending": "Do not go ahead yet. Call check_approval, or watch your inbox.",
        "approved": "Go ahead.",
    }.get(approval.status, "Do not go ahead.")
    reason = f" The reason given: {approval.reason}" if approval.reason else ""
    return f"The request {approval.id} is {approval.status}. {advice}{reason}"


TOOLS = [
    *activities.TOOLS,
    Tool(log_event),
    Tool(ask_approval),
    Tool(check_approval, read_only=True),
    Tool(read_inbox, read_only=True),
    Tool(acknowledge_inbox),
]
