"""The Audit trail page, and one entry's own page."""

from collections import defaultdict
from typing import Any

from litestar import Response, get
from litestar.params import FromQuery

from wakelog.access import Caller
from wakelog.audit import entries
from wakelog.audit.checkpoints import base64
from wakelog.audit.signer import Signer
from wakelog.log.views import Views
from wakelog.model.audit import LONGEST_NOTE
from wakelog.model.problems import Conflict, Unavailable
from wakelog.storage.reader import Reader
from wakelog.web.explorer.details import detail
from wakelog.web.explorer.filters import CATEGORIES, STATUSES
from wakelog.web.explorer.queries import term
from wakelog.web.explorer.rows import rows_for
from wakelog.web.explorer.sentences import Row
from wakelog.web.explorer.view import explore
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

MOST_AMENDMENTS = 200
AUDITED = ("approval", "budget", "credential", "deployment", "admin", "audit")
MENUS = {"category": {name: CATEGORIES[name] for name in AUDITED}, "status": STATUSES}


@get("/audit")
async def audit_page(request: Visit) -> Response[str]:
    request.caller.require_member("audit")
    # Not live: each refresh would be a view, and so a new entry to refresh for.
    view = await explore(request, within="is:audit", live=False, menus=MENUS, find=entries.search_entries)
    amendments = await request.read(_amendments, [row.event.id for row in view.rows])
    return render(
        "audit/trail.html",
        request.caller,
        view=view,
        amendments=amendments,
        longest_note=LONGEST_NOTE,
        site_url=request.site_url,
        **await _proof(request),
    )


@get("/audit/entry")
async def entry_page(request: Visit, id: FromQuery[str]) -> Response[str]:
    hit = await request.read(entries.visible_entry, id)
    await request.store.part(Views).record(request.caller, "entry", term("id", id))
    return render(
        "audit/entry.html",
        request.caller,
        detail=await request.read(detail, hit),
        amendments=(await request.read(_amendments, [id])).get(id, []),
        most_amendments=MOST_AMENDMENTS,
        all_amendments=f"type:{entries.AMENDED} {term('subject', id)}",
        longest_note=LONGEST_NOTE,
    )


async def _proof(request: Visit) -> dict[str, Any]:
    """The trail can still be read while it cannot be signed."""
    signer, company = request.store.part(Signer), request.caller.company
    try:
        checkpoint, key = (await signer.checkpoint(company)).checkpoint, await signer.verifier_key(company)
    except (Conflict, Unavailable) as problem:
        return {"unsigned": problem}
    return {"unsigned": None, "checkpoint": checkpoint, "root": base64(checkpoint.root), "key": key.text}


def _amendments(reader: Reader, caller: Caller, ids: list[str]) -> dict[str, list[Row]]:
    """Each entry's, oldest first."""
    found: defaultdict[str, list[Row]] = defaultdict(list)
    for row in reversed(
        rows_for(reader, caller, entries.amendments_of(reader, caller, ids, MOST_AMENDMENTS))
    ):
        found[row.event.subject.id].append(row)
    return dict(found)


routes = [audit_page, entry_page]
