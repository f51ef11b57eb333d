"""The queue of approval requests, their history, and each one's own page."""

from typing import Literal

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from wakelog.access import Caller
from wakelog.fleet.approvals import reading
from wakelog.model.pages import Page
from wakelog.storage.reader import Reader
from wakelog.web.approval_queue import Queue, queue_of
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

Tab = Literal["waiting", "history"]

PAGE_SIZE = 25


@get("/approvals")
async def approvals_page(
    request: Visit, tab: FromQuery[Tab] = "waiting", cursor: FromQuery[str | None] = None
) -> Response[str]:
    request.caller.require_member("log")
    queue = await request.read(_listing, tab, cursor)
    return render("approvals/queue.html", request.caller, queue=queue, tab=tab, cursor=cursor)


@get("/approvals/{id:str}")
async def approval_page(request: Visit, id: FromPath[str]) -> Response[str]:
    request.caller.require_member("log")
    return render("approvals/one.html", request.caller, queue=await request.read(_one, id))


def _listing(reader: Reader, caller: Caller, tab: Tab, cursor: str | None) -> Queue:
    listed = reading.pending if tab == "waiting" else reading.closed
    return queue_of(reader, caller, listed(reader, caller, limit=PAGE_SIZE, cursor=cursor))


def _one(reader: Reader, caller: Caller, id: str) -> Queue:
    return queue_of(reader, caller, Page([reading.get(reader, caller, id)]))


routes = [approvals_page, approval_page]
