"""What a query says, whichever store answers it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeAlias

from msgspec import Struct

Operator = Literal["=", ">", ">=", "<", "<="]


class And(Struct, frozen=True):
    children: "tuple[Node, ...]"


class Or(Struct, frozen=True):
    children: "tuple[Node, ...]"


class Not(Struct, frozen=True):
    child: "Node"


class Field(Struct, frozen=True):
    """A whole value, with name and value both case-folded."""

    name: str
    value: str


class Compare(Struct, frozen=True):
    name: str
    operator: Operator
    number: int | float


class Phrase(Struct, frozen=True):
    """Adjacent words within one value. With `prefix`, the last may go on."""

    words: tuple[str, ...]
    prefix: bool = False


class Since(Struct, frozen=True):
    """At or after a moment. `until` is its negation."""

    millis: int


class OfAgent(Struct, frozen=True):
    """One agent's events, by exact id: permissions must not take `Bob` for `bob`."""

    id: str


Node: TypeAlias = And | Or | Not | Field | Compare | Phrase | Since | OfAgent

EVERYTHING = And(())
NOTHING = Or(())

IS_AUDIT = Field("is", "audit")
IS_ARCHIVED = Field("is", "archived")
IS_USAGE = Field("is", "usage")
IS_RESTRICTED = Field("is", "restricted")


def all_of(nodes: Iterable[Node]) -> Node:
    return _join(And, nodes, decided_by=NOTHING)


def any_of(nodes: Iterable[Node]) -> Node:
    return _join(Or, nodes, decided_by=EVERYTHING)


def negate(node: Node) -> Node:
    if isinstance(node, Not):
        return node.child
    if node in (EVERYTHING, NOTHING):
        return constant(node == NOTHING)
    return Not(node)


def constant(truth: bool) -> Node:
    return EVERYTHING if truth else NOTHING


def _join(kind: type[And] | type[Or], nodes: Iterable[Node], decided_by: Node) -> Node:
    children: list[Node] = []
    for node in nodes:
        if node == decided_by:
            return decided_by
        children.extend(node.children if isinstance(node, kind) else [node])
    return children[0] if len(children) == 1 else kind(tuple(children))


def rewrite(node: Node, replace: Callable[[Node], Node]) -> Node:
    """The tree with each leaf replaced, and with constants folded away."""
    match node:
        case And(children):
            return all_of(rewrite(child, replace) for child in children)
        case Or(children):
            return any_of(rewrite(child, replace) for child in children)
        case Not(child):
            return negate(rewrite(child, replace))
    return replace(node)


def assume(node: Node, facts: dict[Node, bool]) -> Node:
    """What is left to ask once some leaves are known to be true or false."""
    return rewrite(node, lambda leaf: constant(facts[leaf]) if leaf in facts else leaf)


def leaves(node: Node) -> Iterator[Node]:
    match node:
        case And(children) | Or(children):
            for child in children:
                yield from leaves(child)
        case Not(child):
            yield from leaves(child)
        case _:
            yield node


def depth(node: Node) -> int:
    match node:
        case And(children) | Or(children):
            return 1 + max(map(depth, children), default=0)
        case Not(child):
            return depth(child)
    return 0
