"""A dry run: reads the file as an import does, with no server."""

from collections.abc import Callable, Iterable

import msgspec

from wakelog.cli.importing.rows import Fault, Ready
from wakelog.cli.importing.upload import Outcome, batches
from wakelog.cli.output import print_json


def rehearse(rows: Iterable[Ready | Fault], record: Callable[[Outcome], None], *, show: bool) -> None:
    for batch in batches(rows):
        if show:
            for event in batch.events:
                print_json(msgspec.Raw(event.json))
        record(Outcome(len(batch.events), 0, batch.faults))
