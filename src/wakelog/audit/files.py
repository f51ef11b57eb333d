import os
from pathlib import Path
from tempfile import NamedTemporaryFile


def save(path: Path, content: bytes, *, replacing: bool = True) -> None:
    """Whole or not at all, private to its user, and on disk by the time this returns."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        draft = Path(file.name)
        try:
            file.write(content)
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
