"""A file or standard input as text, unzipped and decoded, read once from start to end."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from wakelog.cli.importing.rows import LONGEST_ROW
from wakelog.model.problems import BadInput

STANDARD_INPUT = Path("-")
CHUNK = 64 * 1024

GZIP = b"\x1f\x8b"


class Source:
    def __init__(self, text: IO[str], stored: IO[bytes]) -> None:
        self._text = text
        self._stored = stored
        self._position = 0
        self.head = text.read(CHUNK)

    def position(self) -> int:
        """How many of the file's bytes have been read."""
        if not self._stored.closed and self._stored.seekable():
            self._position = self._stored.tell()
        return self._position

    def chunks(self) -> Iterator[str]:
        yield self.head
        while chunk := self._text.read(CHUNK):
            yield chunk

    def lines(self) -> Iterator[str]:
        """With their endings. One that is longer than any row may be is cut there."""
        start = io.StringIO(self.head + self._text.readline(LONGEST_ROW), newline="")
        read = self._text.readline
        for part in (start, iter(lambda: read(LONGEST_ROW), "")):
            for line in part:
                rest = line
                while len(rest) >= LONGEST_ROW and not rest.endswith(("\n", "\r")):
                    rest = read(LONGEST_ROW)
                yield line


@contextmanager
def open_source(path: Path, encoding: str | None) -> Iterator[Source]:
    """Bytes that the encoding does not allow become surrogates, so that only their own row is lost."""
    with ExitStack() as stack:
        stored = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        try:
            plain: io.BufferedReader[Any] = io.BufferedReader(stored)
            if plain.peek(2).startswith(GZIP):
                plain = io.BufferedReader(gzip.GzipFile(fileobj=plain))
            encoding = encoding or json.detect_encoding(plain.peek(4))
            text = io.TextIOWrapper(plain, encoding, "surrogateescape", newline="")
            yield Source(stack.enter_context(text), stored)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise BadInput(f"{path} is a damaged or incomplete gzip file: {error}.") from None
        except UnicodeError as error:
            raise BadInput(f"{path} is cut short, or needs another --encoding: {error}.") from None
