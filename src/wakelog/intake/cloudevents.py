"""CloudEvents 1.0 over HTTP, in binary, structured and batch mode, turned into events."""

import asyncio
import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import unquote

import msgspec
from msgspec import Meta, Struct

from wakelog.client.values import given
from wakelog.log.batches import with_rejections
from wakelog.log.splitting import split
from wakelog.model import limits
from wakelog.model.events import Receipt, Rejection, Report, encode
from wakelog.model.problems import BadInput
from wakelog.model.redaction import redact_text

_STRUCTURED = "application/cloudevents"
_BATCH = "application/cloudevents-batch"
_LARGEST_CONVERTED_IN_PLACE = 32 * 1024
_CATEGORIES = (
    "lifecycle", "workflow", "task", "delegation", "approval", "budget", "run", "credential", "deployment",
)  # fmt: skip
_SETTABLE = ("agent", "team", "task", "task_title", "run", "status", "trigger", "note", "usage", "sensitive")
_FIELD_TYPES = {field.name: field.type for field in msgspec.structs.fields(Report) if field.name in _SETTABLE}
_NOT_IN_A_TYPE = re.compile(r"[^a-z0-9_.-]+")

_decode = msgspec.json.Decoder(float_hook=Decimal).decode

Text = Annotated[str, Meta(min_length=1)]


class Context(Struct):
    specversion: Literal["1.0"]
    id: Text
    source: Text
    type: Text
    subject: str | None = None
    time: str | None = None


class Converted(NamedTuple):
    body: bytes
    """An event a line."""
    places: list[int]
    """Where each line stood in the request."""
    rejections: list[Rejection]

    def explain(self, receipt: Receipt) -> Receipt:
        for rejection in receipt.rejected:
            rejection.index = self.places[rejection.index]
        return with_rejections(receipt, self.rejections)


def are_in(headers: Mapping[str, str], media_type: str) -> bool:
    return "ce-specversion" in headers or "ce-id" in headers or media_type.startswith(_STRUCTURED)


async def convert(headers: Mapping[str, str], media_type: str, body: bytes) -> Converted:
    if len(body) <= _LARGEST_CONVERTED_IN_PLACE:
        return _convert(headers, media_type, body)
    return await asyncio.to_thread(_convert, headers, media_type, body)


def _convert(headers: Mapping[str, str], media_type: str, body: bytes) -> Converted:
    media_type = media_type.partition(";")[0].strip()
    structured = media_type.startswith(_STRUCTURED)
    if structured and not media_type.endswith("+json"):
        raise BadInput(f"CloudEvents are read as JSON only: send {_STRUCTURED}+json or {_BATCH}+json.")
    lines, places, rejections = [], [], []
    for place, sent in enumerate(split(body, lines=False) if media_type.startswith(_BATCH) else [body]):
        try:
            if len(sent) > limits.EVENT_BYTES:
                raise ValueError(f"it is larger than {limits.EVENT_BYTES // 1024} KiB")
            lines.append(encode(_event(_decode(sent) if structured else _binary(headers, media_type, sent))))
            places.append(place)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            rejections.append(Rejection(place, redact_text(f"Not a valid CloudEvent: {error}.")[:400]))
    return Converted(b"\n".join(lines), places, rejections)


def _binary(headers: Mapping[str, str], media_type: str, body: bytes) -> dict[str, Any]:
    sent = {name[3:]: unquote(value) for name, value in headers.items() if name.startswith("ce-")}
    if not body:
        return sent
    if not media_type or media_type.endswith(("/json", "+json")):
        return sent | {"data": _decode(body)}
    if media_type.startswith("text/"):
        return sent | {"data": body.decode()}
    return sent | {"data_base64": base64.b64encode(body).decode()}


def _event(sent: dict[str, Any]) -> dict[str, Any]:
    context = msgspec.convert(sent, Context)
    data, id, type = sent.pop("data", None), _identity(context), _type(context.type)
    payload = data if isinstance(data, dict) else given(data=data, data_base64=sent.pop("data_base64", None))
    extensions = {name: sent.get(name.replace("_", "")) for name in _SETTABLE}
    taken = dict(_fitting(extensions, strict=False))
    fields = {"status": type.rpartition(".")[2]} | dict(_fitting(payload)) | taken
    # Whatever the event's own fields do not show is kept beside the data.
    shown = ["specversion", "datacontenttype", "time", "subject", *(name.replace("_", "") for name in taken)]
    shown += ["type"] * (type == context.type) + ["id", "source"] * id.endswith(f"#{context.id}")
    if rest := {name: value for name, value in sent.items() if name not in shown and value is not None}:
        payload = {"cloudevent": rest} | payload
    subject = {"kind": "resource", "id": context.subject} if context.subject else None
    return fields | given(id=id, type=type, time=context.time, subject=subject, payload=payload or None)


def _fitting(values: dict[str, Any], *, strict: bool = True) -> Iterable[tuple[str, Any]]:
    """Other programs use these names too, for other things, which must not cost them the event."""
    for name in _FIELD_TYPES.keys() & values.keys():
        with suppress(msgspec.ValidationError):
            if (value := msgspec.convert(values[name], _FIELD_TYPES[name], strict=strict)) is not None:
                yield name, value


def _identity(context: Context) -> str:
    """An id is unique only within its source."""
    pair = f"{context.source}#{context.id}"
    if len(pair) <= limits.ID_LENGTH and "#" not in context.source and redact_text(pair) == pair:
        return pair
    return hashlib.sha256(encode([context.source, context.id])).hexdigest()


def _type(sent: str) -> str:
    """`com.example.task.completed` is `task.completed`. A type of another category stays whole."""
    words = [word for word in _NOT_IN_A_TYPE.sub("_", sent.lower()).strip("_-").split(".") if word]
    if len(words) < 2:
        return ".".join(["cloudevent", *(words or ["received"])])
    return ".".join(words[-2:] if words[-2] in _CATEGORIES else words)
