"""Zeroes the unused middle of SQLite's pages, where copies of deleted rows can stay.

`secure_delete` zeroes a row where it stands, but not where it stood before its page was rebalanced. VACUUM
would, but it stops every write for as long as it takes to copy the database. This writes only zeros, only
to bytes that SQLite's file format calls unallocated, and only while no connection can write or checkpoint.
"""

import os
import struct
from functools import cache
from pathlib import Path

from wakelog.storage.database import Database

_BYTES_A_STEP = 16 * 1024 * 1024
_FILE_HEADER = struct.Struct(">16xH34xI")
_PAGE_HEADER = struct.Struct(">BxxHH")
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
"""Of b-tree pages, by their first byte."""
_MOST_PAGES = 2 << 24
"""Other pages begin with a page number, whose first byte is 0 or 1 in a database of fewer pages than this."""


def wipe(database: Database, start: int) -> int | None:
    """One short step, from that byte on. Where to go on from, which is `start` if a reader is in the way."""
    if database.postgres:
        return None
    with database.at_rest() as at_rest:
        if not at_rest:
            return start
        path = Path(str(database.url.database))
        found = path.stat()
        descriptor = _opened(path, found.st_ino)
        page_size, has_pointer_maps = _FILE_HEADER.unpack(os.pread(descriptor, _FILE_HEADER.size, 0))
        page_size = 65_536 if page_size == 1 else page_size
        if has_pointer_maps or found.st_size >= _MOST_PAGES * page_size:
            return None
        pages = os.pread(descriptor, _BYTES_A_STEP, start)
        # The first page holds only the schema.
        for page in range(0 if start else page_size, len(pages), page_size):
            kind, cells, content = _PAGE_HEADER.unpack_from(pages, page)
            if kind in _HEADER_SIZES:
                low, high = (
                    page + _HEADER_SIZES[kind] + 2 * cells,
                    page + min(content or page_size, page_size),
                )
                if pages.count(0, low, high) < high - low:
                    os.pwrite(descriptor, bytes(high - low), start + low)
        os.fsync(descriptor)
        return start + len(pages) if start + len(pages) < found.st_size else None


@cache
def _opened(path: Path, inode: int) -> int:
    # Never closed: closing any descriptor of a file drops all of this process's locks on it, SQLite's too.
    return os.open(path, os.O_RDWR)
