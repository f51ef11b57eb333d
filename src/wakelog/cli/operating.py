"""For commands that work on a whole install, for minutes."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from wakelog.model.problems import Unavailable
from wakelog.storage.database import outage


@contextmanager
def operating() -> Iterator[None]:
    """Files are private, a stop cleans up after itself, and the database's trouble is put in one line."""
    os.umask(0o077)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        if problem := outage(error):
            raise problem from None
        if isinstance(error, DBAPIError):
            raise Unavailable(f"The database failed: {str(error.orig).splitlines()[0]}") from None
        raise
