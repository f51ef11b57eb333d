"""Settings > Compliance: retention, the legal hold and sign-offs."""

from typing import Any

import msgspec
from litestar import Response, get
from litestar.params import FromPath, FromQuery

from wakelog.access import Caller
from wakelog.model.problems import Problem
from wakelog.model.retention import MOST_DAYS, PolicyChange
from wakelog.retention import policy, signoffs
from wakelog.storage.reader import Reader
from wakelog.web.explorer.rows import rows_for
from wakelog.web.naming import member_names
from wakelog.web.rendering import render, viewer_zone
from wakelog.web.visit import Visit

_ROWS = 50
_SAMPLE = 50


@get("/settings/compliance")
async def compliance_page(
    request: Visit,
    hot_days: FromQuery[str | None] = None,
    archive_days: FromQuery[str | None] = None,
    audit_days: FromQuery[str | None] = None,
    activity: FromQuery[str | None] = None,
    message: FromQuery[str | None] = None,
    cursor: FromQuery[str | None] = None,
) -> Response[str]:
    """The periods in the address are a draft, which the page previews before it offers to save them."""
    caller = request.caller
    page = await request.read(signoffs.list_signoffs, _ROWS, cursor)
    saved = await request.read(policy.get)
    periods = {name: getattr(saved, name) for name in policy.PERIODS}
    typed = dict(zip(policy.PERIODS, (hot_days, archive_days, audit_days), strict=True))
    draft = typed if any(typed.values()) else periods
    whole_company = caller.agents is None
    return render(
        "compliance/settings.html",
        caller,
        policy=saved,
        periods=periods,
        draft=draft,
        most_days=MOST_DAYS,
        status=await request.read(policy.status) if whole_company else None,
        **await _preview(request, draft) if whole_company else {},
        page=page,
        names=await request.read(_names, [one.requested_by for one in page.items]),
        asked={"activity": activity, "message": message},
        zone=viewer_zone(request),
    )


@get("/settings/compliance/signoffs/{id:str}")
async def signoff_page(request: Visit, id: FromPath[str]) -> Response[str]:
    signoff = await request.read(signoffs.get, id)
    events = await signoffs.sample(request.store, request.caller, id, _SAMPLE)
    return render(
        "compliance/signoff.html",
        request.caller,
        signoff=signoff,
        held=(await request.read(policy.get)).legal_hold and signoff.action != "archive",
        found=await request.read(rows_for, events),
        names=await request.read(_names, [signoff.requested_by, signoff.decided_by or ""]),
        zone=viewer_zone(request),
    )


async def _preview(request: Visit, draft: dict[str, Any]) -> dict[str, Any]:
    """The rest of the page must show even if the archive cannot be read."""
    try:
        wanted = msgspec.convert(draft, PolicyChange, strict=False)
        return {"wanted": msgspec.to_builtins(wanted), "preview": await request.read(policy.preview, wanted)}
    except msgspec.ValidationError:
        return {
            "preview": None,
            "fault": f"Give whole days, up to {MOST_DAYS:,}. Only the archive's may be 0.",
        }
    except Problem as problem:
        return {"wanted": msgspec.to_builtins(wanted), "preview": None, "fault": problem.detail}


def _names(reader: Reader, caller: Caller, ids: list[str]) -> dict[str, str]:
    return member_names(reader, ids)


routes = [compliance_page, signoff_page]
