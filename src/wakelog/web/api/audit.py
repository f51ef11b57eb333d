from typing import Annotated

from litestar import MediaType, Response, get, post
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, JSONBody, QueryParameter
from litestar.response import Stream

from wakelog.audit import bundles, entries, proofs
from wakelog.audit.signer import Signer
from wakelog.model import limits
from wakelog.model.audit import (
    Amendment,
    ConsistencyProof,
    InclusionProof,
    NewEntry,
    NewOrigin,
    Origin,
    VerifierKeyText,
)
from wakelog.model.events import Event
from wakelog.model.pages import Page
from wakelog.web.api.events import events_response
from wakelog.web.api.parameters import Cursor, Limit, Query, Zone
from wakelog.web.downloads import attachment, download
from wakelog.web.visit import Visit


@get("/audit/entries", responses={200: ResponseSpec(Page[Event], generate_examples=False)})
async def search_entries(
    request: Visit, q: Query = "", tz: Zone = None, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Response[bytes]:
    """Search the audit trail, newest first. Each call is itself an entry."""
    return events_response(
        await entries.search_entries(request.store, request.caller, q, tz=tz, limit=limit, cursor=cursor)
    )


@post("/audit/entries")
async def create_entry(request: Visit, data: JSONBody[NewEntry]) -> Event:
    """Put a note of your own in the trail."""
    return await request.write(entries.create, data)


@post("/audit/entries/{id:str}/amend")
async def amend_entry(request: Visit, id: FromPath[str], data: JSONBody[Amendment]) -> Event:
    """Correct an entry with a new one that points at it."""
    return await request.write(entries.amend, id, data)


@get("/audit/entries/{id:str}/proof")
async def prove_inclusion(request: Visit, id: FromPath[str]) -> InclusionProof:
    """An RFC 6962 inclusion proof, without the entry's content."""
    return await proofs.inclusion(request.store, request.caller, id)


@get("/audit/entries/{id:str}/receipt", media_type=MediaType.TEXT)
async def get_receipt(request: Visit, id: FromPath[str]) -> Response[str]:
    """One entry with its proof, as a C2SP `tlog-proof` that `wakelog verify` reads."""
    receipt = await proofs.receipt(request.store, request.caller, id)
    return Response(receipt.text, headers=attachment(f"wakelog-entry-{receipt.leaf}.tlog-proof"))


@get("/audit/key")
async def get_verifier_key(request: Visit) -> VerifierKeyText:
    """The C2SP verifier key of the company's checkpoints."""
    request.caller.require_member("audit")
    return VerifierKeyText((await request.store.part(Signer).verifier_key(request.caller.company)).text)


@get("/audit/checkpoint", media_type=MediaType.TEXT)
async def get_checkpoint(request: Visit) -> Response[str]:
    """The tree's size and root, as a C2SP signed checkpoint."""
    request.caller.require_member("audit")
    checkpoint, note = await request.store.part(Signer).checkpoint(request.caller.company)
    return Response(note, headers=attachment(f"wakelog-checkpoint-{checkpoint.size}.txt"))


@get("/audit/consistency")
async def prove_consistency(
    request: Visit, old_size: Annotated[int, QueryParameter(ge=0, description="Of an earlier checkpoint.")]
) -> ConsistencyProof:
    """An RFC 6962 consistency proof from an earlier checkpoint to a new one."""
    return await proofs.consistency(request.store, request.caller, old_size)


@get("/audit/bundle", media_type="application/x-ndjson")
async def get_bundle(request: Visit) -> Stream:
    """The whole trail and its checkpoint, for `wakelog verify`. It counts as an export."""
    return download(request, await bundles.bundle(request.store, request.caller), "audit", "jsonl")


@post("/audit/origin")
async def start_new_origin(request: Visit, data: JSONBody[NewOrigin]) -> Origin:
    """Let signing go on after the database was rolled back or the key was lost. Owners only."""
    return Origin(await request.store.part(Signer).start_over(request.caller, data.reason))


routes = [
    search_entries,
    create_entry,
    amend_entry,
    prove_inclusion,
    get_receipt,
    get_verifier_key,
    get_checkpoint,
    prove_consistency,
    get_bundle,
    start_new_origin,
]
