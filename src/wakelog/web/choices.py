"""What a handler would have taken, so that a refusal can say so."""

from collections.abc import Iterator
from typing import Any

from msgspec import inspect


def choices_for(handler: Any, place: str) -> list[str]:
    """The values of a parameter or of a body's field, or the names of the fields of the body itself."""
    declared = {name: field.annotation for name, field in handler.parsed_fn_signature.parameters.items()}
    if place in declared:
        return list(_choices(inspect.type_info(declared[place])))
    body = inspect.type_info(declared.get("data"))
    fields = body.fields if isinstance(body, inspect.StructType) else ()
    return [choice for field in fields if field.name == place for choice in _choices(field.type)]


def _choices(type: inspect.Type) -> Iterator[str]:
    match type:
        case inspect.LiteralType(values=values):
            yield from map(str, values)
        case inspect.StructType(fields=fields):
            yield from (field.name for field in fields)
        case inspect.DictType(key_type=inner) | inspect.Metadata(type=inner):
            yield from _choices(inner)
        case inspect.UnionType(types=types):
            for inner in types:
                yield from _choices(inner)
