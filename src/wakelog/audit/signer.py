"""Signs checkpoints: only with the company's key, and only over a tree that extends the last one signed."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.audit import origins, tree
from wakelog.audit.checkpoints import Checkpoint, VerifierKey
from wakelog.audit.faults import Fault
from wakelog.audit.files import save
from wakelog.audit.key_file import key_path, read_key, read_or_create_key
from wakelog.audit.merkle import proves_consistency
from wakelog.model.problems import BadInput, Conflict, Unavailable
from wakelog.storage.reader import Reader
from wakelog.storage.settings import Settings
from wakelog.storage.store import Store

logger = logging.getLogger(__name__)


class Signed(NamedTuple):
    checkpoint: Checkpoint
    note: str


class Signer:
    """Get it with `store.part(Signer)`. The last checkpoints are files, which a rollback spares."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def verifier_key(self, company: int) -> VerifierKey:
        origin = await self._store.read(company, origins.current)
        if origin.public_key is None:
            await self._store.write(company, origins.adopt_key, await self._own_public_key())
            return await self.verifier_key(company)
        return VerifierKey(origin.key_name, origin.public_key)

    async def checkpoint(self, company: int) -> Signed:
        verifier = await self.verifier_key(company)
        async with self._turns[company]:
            signed, is_new = await self._store.read(company, self._sign, verifier)
            if is_new:
                path = _last_of(self._store.settings, signed.checkpoint.origin)
                with _file_trouble():
                    await asyncio.to_thread(save, path, signed.note.encode())
            return signed

    async def start_over(self, caller: Caller, reason: str) -> str:
        """The way on after a rollback or a lost key: a new origin, under this node's key."""
        caller.require_owner("start a new origin")
        if not reason.strip():
            raise BadInput("reason is empty.")
        public_key = await self._own_public_key()
        return await self._store.write(
            caller.company, origins.start_new_origin, caller.actor, reason, public_key
        )

    async def _own_public_key(self) -> bytes:
        with _file_trouble():
            key = await asyncio.to_thread(read_or_create_key, key_path(self._store.settings))
        return key.public_key().public_bytes_raw()

    def _sign(self, reader: Reader, verifier: VerifierKey) -> tuple[Signed, bool]:
        origin, path = origins.current(reader), key_path(self._store.settings)
        with _file_trouble():
            key = read_key(path) if path.exists() else None
        if key is None or key.public_key().public_bytes_raw() != origin.public_key:
            raise Conflict(
                "This server does not have the company's signing key, so it signs nothing. Start it with "
                "--signing-key and that key's file. If the key is lost, an owner can start a new origin."
            )
        size = tree.size(reader)
        checkpoint = Checkpoint(origin.name, size, tree.subtree(reader, 0, size))
        last = last_signed(reader.settings, origin.name, verifier)
        if last is not None and not _extends(reader, checkpoint, last):
            raise Conflict(
                f"The trail no longer extends the last signed checkpoint, of {last.size:,} entries: the "
                "database was rolled back or changed. Nothing is signed until an owner starts a new origin."
            )
        return Signed(checkpoint, checkpoint.signed(origin.key_name, key)), checkpoint != last


def last_signed(settings: Settings, origin: str, verifier: VerifierKey) -> Checkpoint | None:
    path = _last_of(settings, origin)
    try:
        with _file_trouble():
            return verifier.open(path.read_text("utf-8", "replace")) if path.exists() else None
    except Fault:
        raise Conflict(
            "The server's copy of the last signed checkpoint is damaged. "
            "Nothing is signed until an owner starts a new origin."
        ) from None


def _last_of(settings: Settings, origin: str) -> Path:
    return settings.data / "checkpoints" / sha256(origin.encode()).hexdigest()[:32]


def _extends(reader: Reader, new: Checkpoint, old: Checkpoint) -> bool:
    proof = tree.consistency_proof(reader, old.size, new.size)
    return proves_consistency(proof, old.size, old.root, new.size, new.root)


@contextmanager
def _file_trouble() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        logger.error("Signing failed: %s", error)
        raise Unavailable(f"The signing key or last checkpoint cannot be used: {error.strerror}.") from None
