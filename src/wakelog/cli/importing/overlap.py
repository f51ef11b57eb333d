"""Finds out whether refused rows are in the log already.

A download such as `assistant-events.json` leaves fields out, so at home its ids come with other content.
"""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from wakelog import Client
from wakelog.cli.importing.rows import Ready
from wakelog.model.events import Report
from wakelog.model.problems import BadInput, Forbidden
from wakelog.model.times import timestamp

IDS_IN_A_QUERY = 15


def already_stored(client: Client, refused: Sequence[Ready]) -> set[Ready]:
    from wakelog.query.grammar import quote

    found: set[Ready] = set()
    # A service key cannot look.
    with suppress(BadInput, Forbidden):
        for start in range(0, len(refused), IDS_IN_A_QUERY):
            rows = refused[start : start + IDS_IN_A_QUERY]
            reports = {row: msgspec.json.decode(row.json, type=Report) for row in rows}
            query = "id:" + ",".join(quote(str(report.id)) for report in reports.values())
            stored = {(event.id, event.type, event.agent, event.time) for event in client.search(query)}
            found.update(
                row
                for row, report in reports.items()
                if (report.id, report.type, report.agent, report.time and timestamp(report.time)) in stored
            )
    return found
