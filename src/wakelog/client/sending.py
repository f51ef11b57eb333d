"""`POST /events`, in as many requests as the limits call for."""

from collections.abc import Iterable, Iterator
from functools import partial

import msgspec

from wakelog.client.api import Api, Params
from wakelog.model import limits
from wakelog.model.events import Receipt, Rejection
from wakelog.model.problems import BadInput

BATCH_EVENTS = limits.REQUEST_EVENTS // 2
BATCH_BYTES = limits.REQUEST_BYTES // 8


async def post_events(api: Api, ndjson: bytes, params: Params | None = None) -> Receipt:
    try:
        receipt: Receipt = await api.request(
            "POST",
            "/events",
            params=params,
            content=ndjson,
            headers={"content-type": "application/x-ndjson"},
            into=Receipt,
        )
    except BadInput as problem:
        if not problem.extra.get("rejected"):
            raise
        return msgspec.convert(problem.extra, Receipt)
    return receipt


async def post_batches(
    api: Api, bodies: Iterable[bytes], params: Params, *, patience: float, repeatable: bool
) -> Receipt:
    """One receipt for them all, its positions counted from the first event of the first body."""
    total = Receipt()
    for body in bodies:
        post = partial(post_events, api, body, params)
        total = combine(total, await api.patiently(post, patience, repeatable=repeatable))
    return total


def combine(first: Receipt, second: Receipt) -> Receipt:
    return Receipt(
        accepted=first.accepted + second.accepted,
        duplicates=first.duplicates + second.duplicates,
        rejected=first.rejected + [Rejection(counted(first) + r.index, r.detail) for r in second.rejected],
        held=list(dict.fromkeys(first.held + second.held)),
    )


def counted(receipt: Receipt) -> int:
    return receipt.accepted + receipt.duplicates + len(receipt.rejected)


def batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for line in lines:
        if batch and (len(batch) == BATCH_EVENTS or size + len(line) > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line) + 1
    if batch:
        yield batch
