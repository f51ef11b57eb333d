"""OTLP's two encodings. The JSON types have protobuf's field names, so that one reader serves both."""

import re
from itertools import islice
from typing import cast

import msgspec
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import DecodeError
from msgspec import Struct
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

from wakelog.intake.reporting import without_half_pairs
from wakelog.model.problems import BadInput, TooLarge

PROTOBUF = "application/x-protobuf"
JSON = "application/json"
MOST_PARTS = 2_000_000

# Two bytes can decode to two hundred, so what opens an object or a short message is counted first.
_OPENS_A_PART = {JSON: re.compile(rb"\{"), PROTOBUF: re.compile(rb'[\n\x12\x1a"JZj][\0-\x1f]')}


class Message(Struct, rename="camel", gc=False):
    pass


class Value(Message):
    string_value: str = ""
    int_value: int = 0
    double_value: float = 0.0


class Attribute(Message):
    key: str = ""
    value: Value | None = None


class Status(Message):
    code: int | str = 0
    message: str = ""


class SpanEvent(Message):
    name: str = ""
    attributes: tuple[Attribute, ...] = ()


class SentSpan(Message):
    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str | None = None
    flags: int = 0
    name: str = ""
    start_time_unix_nano: int = 0
    end_time_unix_nano: int = 0
    attributes: tuple[Attribute, ...] = ()
    events: tuple[SpanEvent, ...] = ()
    status: Status | None = None


class Scope(Message):
    name: str = ""


class ScopeSpans(Message):
    scope: Scope | None = None
    spans: tuple[SentSpan, ...] = ()


class Resource(Message):
    attributes: tuple[Attribute, ...] = ()


class ResourceSpans(Message):
    resource: Resource | None = None
    scope_spans: tuple[ScopeSpans, ...] = ()


class Export(Message):
    resource_spans: tuple[ResourceSpans, ...] = ()


# Not strict, because 64-bit numbers are written as strings.
_decode_json = msgspec.json.Decoder(Export, strict=False).decode


def decode(body: bytes, media_type: str) -> Export:
    parts = _OPENS_A_PART[media_type].finditer(body)
    if len(body) > 2 * MOST_PARTS and any(islice(parts, MOST_PARTS, None)):
        raise TooLarge(f"A request holds at most {MOST_PARTS:,} spans, attributes and values together.")
    try:
        if media_type == JSON:
            return _decode_json(without_half_pairs(body))
        return cast(Export, service.ExportTraceServiceRequest.FromString(body))
    except (DecodeError, msgspec.DecodeError) as error:
        raise BadInput(f"The body is not an OTLP trace export in {media_type}: {error}.") from None


def hex_id(id: bytes | str | None) -> str:
    """Empty if it is missing or all zeros."""
    digits = id.hex() if isinstance(id, bytes) else (id or "").lower()
    return digits if digits.strip("0") else ""


def reply(media_type: str, rejected: int, why: str) -> bytes:
    message = service.ExportTraceServiceResponse()
    if why:
        message.partial_success.rejected_spans = rejected
        message.partial_success.error_message = why
    return MessageToJson(message, indent=None).encode() if media_type == JSON else message.SerializeToString()


def refusal(detail: str) -> bytes:
    """A `google.rpc.Status` with only its message, which is field 2 here too."""
    return service.ExportTracePartialSuccess(error_message=detail).SerializeToString()
