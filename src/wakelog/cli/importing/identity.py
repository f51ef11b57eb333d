"""Ids for rows that have none, the same on every import of the file."""

import sqlite3
from hashlib import blake2b

from wakelog.model.events import Report, encode
from wakelog.model.redaction import redact


class Identities:
    """An id is the row's content and how often it has come before, so identical rows stay apart.

    It does not depend on the row's line: a file can be corrected, sorted or added to, and imported again.
    """

    def __init__(self) -> None:
        # A database with no name spills to a temporary file, which keeps memory flat.
        self._seen = sqlite3.connect("")
        self._seen.execute("CREATE TABLE seen (digest BLOB PRIMARY KEY, times INTEGER) WITHOUT ROWID")

    def next_for(self, report: Report) -> str:
        # Redacted first, or the id would let anyone check guesses at a password.
        digest = blake2b(encode(redact(report)), digest_size=16).digest()
        if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (digest,)).rowcount:
            return f"row_{digest.hex()}"
        repeat = "UPDATE seen SET times = times + 1 WHERE digest = ? RETURNING times"
        (times,) = self._seen.execute(repeat, (digest,)).fetchone()
        return f"row_{digest.hex()}_{times}"

    def close(self) -> None:
        self._seen.close()
