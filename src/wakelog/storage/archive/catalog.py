"""Which archive files hold a company's events. The database says so, never a listing of the folder."""

from typing import NamedTuple

from wakelog.query.periods import END_OF_TIME, periods
from wakelog.query.tree import IS_ARCHIVED, IS_AUDIT, IS_RESTRICTED, NOTHING, Node, assume
from wakelog.storage.reader import Reader


class ArchiveFile(NamedTuple):
    """It never changes. Audit entries, which outstay the rest, have files of their own."""

    name: str
    """Its path within the archive."""
    audit: bool
    earliest: int
    latest: int
    first_seq: int
    last_seq: int
    events: int
    text_bytes: int
    """About what its events take in memory."""
    size: int
    sha256: str


_LIVE = f"SELECT {', '.join(ArchiveFile._fields)} FROM archive_files WHERE live"


def live_files(reader: Reader, since: int = 0) -> list[ArchiveFile]:
    """The company's files with events from that time on, the one with the newest event first."""
    statement = f"{_LIVE} AND company = ? AND latest >= ? ORDER BY latest DESC, name"
    return [ArchiveFile(*row) for row in reader.sql(statement, (reader.company, since))]


def every_live_file(reader: Reader) -> list[ArchiveFile]:
    """Those of all companies: what a backup must hold."""
    return [ArchiveFile(*row) for row in reader.sql(f"{_LIVE} ORDER BY name")]


def files_for(reader: Reader, query: Node, start: int = 0, end: int = END_OF_TIME) -> list[ArchiveFile]:
    """Those that may hold a match from `start` up to `end`."""
    if not (files := live_files(reader, start)):
        return []
    in_audit = assume(query, {IS_ARCHIVED: True, IS_AUDIT: True})
    elsewhere = assume(query, {IS_ARCHIVED: True, IS_AUDIT: False, IS_RESTRICTED: False})
    stretches = {True: periods(in_audit), False: periods(elsewhere) if elsewhere != NOTHING else []}
    return [
        file
        for file in files
        if file.earliest < end
        and any(file.earliest < one.end and file.latest >= one.start for one in stretches[bool(file.audit)])
    ]


def may_reach(reader: Reader, query: Node) -> bool:
    """Whether the archive may hold a match. It opens no file."""
    return bool(files_for(reader, query))
