from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody

from wakelog.fleet.approvals import deciding, reading
from wakelog.model import limits
from wakelog.model.approvals import Approval, ApprovalAnswer, ApprovalRequest, ApprovalStatus
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit, Wait
from wakelog.web.visit import Visit


@post("/approvals")
async def ask_for_approval(request: Visit, data: JSONBody[ApprovalRequest]) -> Approval:
    """An agent asks a person. The text is visible in the log."""
    return await request.write(deciding.ask, data)


@get("/approvals")
async def list_approvals(
    request: Visit,
    status: FromQuery[ApprovalStatus | None] = None,
    agent: FromQuery[str | None] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Approval]:
    """Requests, the newest first."""
    return await request.read(reading.list_approvals, status=status, agent=agent, limit=limit, cursor=cursor)


@get("/approvals/{id:str}")
async def get_approval(request: Visit, id: FromPath[str], wait: Wait = 0) -> Approval:
    """One request, with its answer if it has one."""
    with request.hang_up() as hung_up:
        return await reading.outcome(request.store, request.caller_now, id, wait, hung_up.done)


@post("/approvals/{id:str}/answer", status_code=200)
async def answer_approval(request: Visit, id: FromPath[str], data: JSONBody[ApprovalAnswer]) -> Approval:
    """The first answer wins. A later one, or one after expiry, is a 409."""
    return await request.write(deciding.answer, id, data)


routes = [ask_for_approval, list_approvals, get_approval, answer_approval]
