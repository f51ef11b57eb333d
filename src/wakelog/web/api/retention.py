from litestar import get, patch, post
from litestar.params import FromPath, JSONBody

from wakelog.model import limits
from wakelog.model.pages import Page
from wakelog.model.retention import (
    NewSignoff,
    Outcome,
    Policy,
    PolicyChange,
    Preview,
    RetentionStatus,
    Signoff,
)
from wakelog.retention import policy, runs, signed_work, signoffs
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@get("/settings/retention")
async def get_retention(request: Visit) -> Policy:
    return await request.read(policy.get)


@patch("/settings/retention")
async def change_retention(request: Visit, data: JSONBody[PolicyChange]) -> Policy:
    """Only an owner shortens a period or lifts a hold."""
    return await request.write(policy.change, data)


@post("/retention/preview", status_code=200)
async def preview_retention(request: Visit, data: JSONBody[PolicyChange]) -> Preview:
    """What the next run would do with these settings. It changes nothing."""
    return await request.read(policy.preview, data)


@post("/retention/run", status_code=200)
async def run_retention(request: Visit) -> Outcome:
    """Do now what is otherwise done hourly. The reply comes when it is done."""
    return await runs.run_now(request.store, request.caller)


@get("/retention/status")
async def get_retention_status(request: Visit) -> RetentionStatus:
    return await request.read(policy.status)


@post("/signoffs")
async def request_signoff(request: Visit, data: JSONBody[NewSignoff]) -> Signoff:
    """Ask an owner to archive, purge or erase the events that match now."""
    return await signoffs.request(request.store, request.caller, data)


@get("/signoffs")
async def list_signoffs(
    request: Visit, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Signoff]:
    return await request.read(signoffs.list_signoffs, limit, cursor)


@get("/signoffs/{id:str}")
async def get_signoff(request: Visit, id: FromPath[str]) -> Signoff:
    return await request.read(signoffs.get, id)


@post("/signoffs/{id:str}/approve", status_code=200)
async def approve_signoff(request: Visit, id: FromPath[str]) -> Signoff:
    """For an owner. The reply comes when the work is done."""
    return await signed_work.approve(request.store, request.caller, id)


@post("/signoffs/{id:str}/decline", status_code=200)
async def decline_signoff(request: Visit, id: FromPath[str]) -> Signoff:
    return await request.write(signoffs.decline, id)


routes = [
    get_retention, change_retention, preview_retention, run_retention, get_retention_status,
    request_signoff, list_signoffs, get_signoff, approve_signoff, decline_signoff,
]  # fmt: skip
