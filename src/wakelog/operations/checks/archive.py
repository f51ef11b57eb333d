"""Each archive file against the digest and the bounds that the database lists for it."""

from collections.abc import Iterator

from wakelog.model.problems import Unavailable
from wakelog.storage.archive import catalog, engine
from wakelog.storage.archive.reading import rows_of
from wakelog.storage.archive.shelf import shelf_for
from wakelog.storage.reader import Reader

_BOUNDS = 'epoch_ms(min("time")), epoch_ms(max("time")), min(seq), max(seq), count(*)'


def faults(reader: Reader) -> Iterator[str]:
    for file in catalog.live_files(reader):
        try:
            with rows_of(shelf_for(reader.settings), [file]) as rows:
                (found,) = engine.run(f"SELECT {_BOUNDS} FROM {rows}")
        except Unavailable as problem:
            yield problem.detail.partition(", so the answer")[0].rstrip(".") + "."
            continue
        if found != (file.earliest, file.latest, file.first_seq, file.last_seq, file.events):
            yield f"The archive file {file.name} holds other times or events than the database lists for it."
