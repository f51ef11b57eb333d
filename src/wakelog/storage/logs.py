"""The server's own log, on standard error: JSON Lines unless that is a terminal, and never a secret."""

import logging
import sys
from datetime import UTC, datetime

from wakelog.model.events import encode
from wakelog.model.redaction import redact_text
from wakelog.model.times import timestamp


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": timestamp(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            fields["error"] = self.formatException(record.exc_info)
        clean = {name: redact_text(text.encode(errors="replace").decode()) for name, text in fields.items()}
        return encode(clean).decode() if self._as_json else " ".join(clean.values())


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=not sys.stderr.isatty()))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("wakelog").setLevel(logging.INFO)
    logging.captureWarnings(True)
