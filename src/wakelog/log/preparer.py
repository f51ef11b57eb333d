"""A process that prepares large requests, so that the server keeps answering meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from wakelog.access import Caller
from wakelog.log.drafts import pack_drafts, prepare
from wakelog.model.events import Rejection
from wakelog.model.problems import Problem


class Sent(NamedTuple):
    caller: Caller
    body: bytes
    now: datetime
    lines: bool
    importing: bool

    def prepare(self, *, seal: bool) -> tuple[bytes, list[Rejection]]:
        """The writer seals what arrives unsealed."""
        drafts, rejections = prepare(
            self.caller, self.body, self.now, lines=self.lines, importing=self.importing
        )
        for draft in drafts if seal else ():
            draft.seal()
        return pack_drafts(drafts), rejections


@contextmanager
def start() -> Iterator[Any]:
    yield _answer


def _answer(requests: list[Sent]) -> Iterator[list[Any]]:
    # One reply at a time, so that the writer works on the first while the second is prepared.
    for sent in requests:
        try:
            yield [sent.prepare(seal=True)]
        except Problem as problem:
            yield [problem]
