"""Argon2 hashes, worked out away from the event loop and a few at a time, since each takes 64 MiB."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from wakelog.model.problems import BadInput

SHORTEST, LONGEST = 8, 1024

_hasher = PasswordHasher()
_threads = ThreadPoolExecutor(2, thread_name_prefix="password")


async def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise BadInput(f"password must have from {SHORTEST} to {LONGEST:,} characters.")
    return await asyncio.wrap_future(_threads.submit(_hasher.hash, password))


async def is_right(password: str, stored: str | None) -> bool:
    return await asyncio.wrap_future(_threads.submit(_verify, password, stored))


def _verify(password: str, stored: str | None) -> bool:
    if stored is None:
        # Takes as long as a real check, so that timing does not tell who has an account.
        _hasher.hash(password)
        return False
    try:
        return _hasher.verify(stored, password)
    except VerificationError:
        return False
