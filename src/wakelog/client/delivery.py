"""One trip from the spool to the server, and what the server says about the agent on the way."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from wakelog.client import sending
from wakelog.client.address import Address, segment
from wakelog.client.api import Api
from wakelog.client.blocking import finish
from wakelog.client.spool import FORMAT, Spool
from wakelog.client.wire import BlockingWire
from wakelog.model.agents import AgentRecord
from wakelog.model.events import Receipt, Rejection
from wakelog.model.problems import Problem, TooLarge

logger = logging.getLogger("wakelog")

# How long a segment is left to the process that last wrote or read it.
COURTESY_SECONDS = 5.0


class Identity(msgspec.Struct):
    company: str
    kind: str
    id: str


class Delivery:
    def __init__(self, address: Address, spool: Spool) -> None:
        wire = BlockingWire()
        # Imports happen here and not in the courier's thread, where a fork could leave them half done.
        wire.pool(address.url)
        self.api = Api(address, wire)
        self._spool = spool
        self._identity: Identity | None = None
        self.held = False

    def go(self, *, everything: bool, ask_about_hold: bool) -> int:
        """Sends what waits, and gives the number of events. `everything` includes other processes' newest."""
        if ask_about_hold or self._spool.waiting():
            self._me()
        sent = self._empty(self._spool, left_for=0 if everything else COURTESY_SECONDS)
        if ask_about_hold and not sent and (me := self._me()).kind == "agent":
            agent = finish(self.api.request("GET", f"/agents/{segment(me.id)}", into=AgentRecord, timeout=10))
            self._note_hold(agent.hold is not None)
        return sent

    def _empty(self, spool: Spool, *, left_for: float) -> int:
        sent = 0
        for segments, lines in _loads(spool, left_for):
            self._post_all(lines)
            sent += len(lines)
            for path in segments:
                spool.remove(path)
        remembered = spool.in_memory[:]
        self._post_all(remembered)
        del spool.in_memory[: len(remembered)]
        return sent + len(remembered)

    def _post_all(self, lines: list[bytes]) -> None:
        for batch in sending.batches(filter(bytes.strip, lines)):
            me = self._me()
            receipt = self._post(batch)
            for rejection in receipt.rejected:
                logger.error("Wakelog rejected %s: %s", _label(batch[rejection.index]), rejection.detail)
            if receipt.accepted or receipt.duplicates:
                self._note_hold(me.kind == "agent" and me.id in receipt.held)

    def _post(self, batch: list[bytes]) -> Receipt:
        try:
            receipt = finish(sending.post_events(self.api, b"\n".join(batch)))
        except TooLarge as problem:
            # A proxy may take less than the server does.
            if len(batch) == 1:
                return Receipt(rejected=[Rejection(0, problem.detail)])
            half = len(batch) // 2
            return sending.combine(self._post(batch[:half]), self._post(batch[half:]))
        if sending.counted(receipt) != len(batch):
            raise Problem(f"{self.api.address.url} did not account for every event that it was sent.")
        return receipt

    def _me(self) -> Identity:
        if self._identity is None:
            identity: Identity = finish(self.api.request("GET", "/me", into=Identity, timeout=10))
            self._identity = identity
            if identity.kind == "agent":
                self._inherit(f"{self.api.address.url} {identity.company} {identity.id}")
        return self._identity

    def _inherit(self, owner: str) -> None:
        """Takes over what the same agent spooled under an earlier key, so that a new key strands nothing."""
        folder = self._spool.folder
        with suppress(OSError):
            self._spool.make_folder()
            (folder / "owner").touch(0o600)
            (folder / "owner").write_text(owner, "utf-8")
            for label in folder.parent.glob(f"{FORMAT}-*/owner"):
                with suppress(OSError):
                    if label.parent != folder and label.read_text("utf-8", "replace") == owner:
                        self._spool.adopt(label.parent)

    def _note_hold(self, held: bool) -> None:
        if held and not self.held:
            logger.warning("A member or a budget has put this agent on hold. Its next run will be refused.")
        self.held = held


def _loads(spool: Spool, left_for: float) -> Iterator[tuple[list[Path], list[bytes]]]:
    """Small segments travel together. A segment is deleted only once the server has all of its load."""
    segments: list[Path] = []
    lines: list[bytes] = []
    for path in spool.segments():
        if taken := spool.take(path, left_for=left_for):
            segments.append(taken[0])
            lines += taken[1]
        if len(lines) >= sending.BATCH_EVENTS // 10:
            yield segments, lines
            segments, lines = [], []
    yield segments, lines


def _label(line: bytes) -> str:
    try:
        event = msgspec.json.decode(line)
        return f"the event {event['type']!r} ({event['id']})"
    except (ValueError, msgspec.DecodeError, LookupError, TypeError):
        return "a damaged line of the spool"
