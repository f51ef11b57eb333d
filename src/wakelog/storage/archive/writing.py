"""Builds archive files, from hot events and from other files. It stores none of them."""

import hashlib
import secrets
import tempfile
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wakelog.model.events import Event
from wakelog.model.times import from_millis
from wakelog.storage.archive import engine
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.archive.layout import FROM_ROWS, row_of
from wakelog.storage.archive.reading import among, rows_of
from wakelog.storage.archive.shelf import Shelf

_FORMAT = """
    FORMAT parquet, PARQUET_VERSION v2, COMPRESSION zstd, COMPRESSION_LEVEL 6, ROW_GROUP_SIZE 8192,
    WRITE_BLOOM_FILTER false, USE_TMP_FILE false
"""
_NEW_ROWS = "format = 'newline_delimited', columns = {row: 'VARCHAR[]'}, maximum_object_size = 33554432"
_SUMMARY = """
    count(audit) > 0, epoch_ms(min("time")), epoch_ms(max("time")), min(seq), max(seq), count(*),
    sum(strlen(concat(id, note, task_title, payload, terms, words)))
"""


class Built(NamedTuple):
    file: ArchiveFile
    content: bytes


def build(
    shelf: Shelf,
    company: int,
    files: Sequence[ArchiveFile] = (),
    without: Sequence[int] = (),
    added: Iterable[tuple[Event, bytes]] = (),
) -> Built | None:
    """The events of `files` but for some seqs, and those added with their JSON. None if that leaves none."""
    # These have no name, so a kill leaves no text behind.
    with tempfile.TemporaryFile() as rows, tempfile.TemporaryFile() as output, rows_of(shelf, files) as old:
        rows.writelines(row_of(*one) + b"\n" for one in added)
        rows.flush()
        sources = [f"FROM {old} WHERE NOT ({among(without) if without else 'FALSE'})"] if files else []
        if rows.tell():
            rows.seek(0)
            sources.append(f"SELECT {FROM_ROWS} FROM read_json('{engine.path_of(rows)}', {_NEW_ROWS})")
        path = engine.path_of(output)
        engine.run(f"""COPY ({" UNION ALL ".join(sources)} ORDER BY "time", seq) TO '{path}' ({_FORMAT})""")
        ((audit, earliest, latest, first, last, events, text),) = engine.run(
            f"SELECT {_SUMMARY} FROM read_parquet('{path}')"
        )
        output.seek(0)
        content = output.read()
    if not events:
        return None
    name = f"{company}/{from_millis(earliest):%Y-%m-%d}-{secrets.token_hex(8)}.parquet"
    digest = hashlib.sha256(content).hexdigest()
    return Built(
        ArchiveFile(name, audit, earliest, latest, first, last, events, text, len(content), digest), content
    )
