"""Takes an export request. It loads protobuf, so import it on first use."""

import asyncio
import re
from collections import Counter, defaultdict
from datetime import datetime

import msgspec

from wakelog.access import Caller
from wakelog.intake.otlp import traces, wire
from wakelog.intake.otlp.conventions import interpret
from wakelog.intake.otlp.spans import Span
from wakelog.intake.reporting import label
from wakelog.log.checks import MOST_AHEAD
from wakelog.log.reporting import check_sender
from wakelog.model.problems import TooLarge
from wakelog.model.times import to_millis
from wakelog.storage.store import Store

MOST_SPANS = 50_000

_IDS = re.compile(r"[0-9a-f]{32} [0-9a-f]{16} (?:[0-9a-f]{16})?").fullmatch
_PARENT_IS_REMOTE = 0x200
_BAD_IDS = "A trace id has 16 bytes and a span id 8, written in JSON as hex."
_BAD_TIMES = "A span has no start, or ends more than 5 minutes ahead of the server's clock."


async def receive(store: Store, caller: Caller, body: bytes, media_type: str) -> bytes:
    """The reply, which comes once the spans are on disk."""
    check_sender(caller, importing=False)
    arrived, faults = await asyncio.to_thread(read, body, media_type, store.clock())
    if arrived:
        faults.update(await store.write(caller.company, traces.add_spans, caller, arrived))
    return wire.reply(media_type, faults.total(), " ".join(list(faults)[:3]))


def read(body: bytes, media_type: str, now: datetime) -> tuple[dict[str, bytes], Counter[str]]:
    """Each trace's spans, packed for the writer, and how many were rejected for each cause."""
    resources = wire.decode(body, media_type).resource_spans
    if sum(len(group.spans) for resource in resources for group in resource.scope_spans) > MOST_SPANS:
        raise TooLarge(f"A request holds at most {MOST_SPANS:,} spans. Nothing was stored.")
    found: defaultdict[str, list[Span]] = defaultdict(list)
    faults: Counter[str] = Counter()
    latest = to_millis(now + MOST_AHEAD) * 1000
    for resource in resources:
        service = _service_name(resource)
        for group in resource.scope_spans:
            scope = group.scope.name if group.scope else ""
            for sent in group.spans:
                trace, id, parent = map(wire.hex_id, (sent.trace_id, sent.span_id, sent.parent_span_id))
                start = sent.start_time_unix_nano // 1000
                end = max(start, sent.end_time_unix_nano // 1000)
                if not _IDS(f"{trace} {id} {parent}"):
                    faults[_BAD_IDS] += 1
                elif start <= 0 or end > latest:
                    faults[_BAD_TIMES] += 1
                else:
                    span = Span(
                        id, parent, start, end, entry=not parent or sent.flags & _PARENT_IS_REMOTE > 0
                    )
                    interpret(span, sent, scope, service)
                    found[trace].append(span)
    return {trace: msgspec.msgpack.encode(spans) for trace, spans in found.items()}, faults


def _service_name(spans: wire.ResourceSpans) -> str:
    attributes = spans.resource.attributes if spans.resource else ()
    names = (one.value.string_value for one in attributes if one.key == "service.name" and one.value)
    return label(next(names, "")) or "unknown_service"
