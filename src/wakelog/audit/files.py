import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO


def save(path: Path, content: bytes, *, replacing: bool = True) -> None:
    with saving(path, replacing=replacing) as file:
        file.write(content)


@contextmanager
def saving(path: Path, *, replacing: bool = True) -> Iterator[IO[bytes]]:
    """Whole or not at all, private to its user, and on disk by the time the block has ended."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=".wakelog-", suffix=".partial", delete=False) as file:
        draft = Path(file.name)
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())
            draft.replace(path) if replacing else path.hardlink_to(draft)
        finally:
            draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
