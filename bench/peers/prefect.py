"""Prefect's event API. The agent is the resource, which it indexes, and other fields are labels."""

import sqlite3
import uuid
from collections.abc import Callable
from typing import Any

from bench.connection import HOST
from bench.fleet import Event
from bench.peers.environment import command_for, variables
from bench.peers.service import Service, json_text, since, sql_time
from bench.process import ServerProcess
from bench.questions import Filter
from bench.scan import PAGE, fields_of

REQUIREMENTS = [
    "prefect==3.10.0",
    "pysqlite3-binary; sys_platform == 'linux' and platform_machine == 'x86_64'",
]
LABELS = {"status", "actor", "task", "run"}
SETTINGS = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_ENABLED": "false",
    # Or it would delete most of the history, and give up on its slower queries.
    "PREFECT_SERVER_EVENTS_RETENTION_PERIOD": "P365D",
    "PREFECT_SERVER_DATABASE_TIMEOUT": "600",
    # Its defaults of 20 events and 5 seconds would understate how fast it can store.
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "0.25",
}


def labels_of(event: Event) -> dict[str, str]:
    return {name: value for name, value in fields_of(event).items() if name in LABELS and value}


def translate(event: Event) -> dict[str, Any]:
    return {
        "id": event["id"],
        "occurred": event["time"],
        "event": event["type"],
        "resource": {"prefect.resource.id": event["agent"]} | labels_of(event),
        "payload": {name: event[name] for name in ("note", "usage", "payload") if name in event},
    }


class Prefect(Service):
    name = "Prefect"
    ingest_path = "/api/events"
    file_name = "prefect.db"
    table = "events"

    def launch(self) -> ServerProcess:
        address = ["--host", HOST, "--port", str(self.port)]
        command = [*command_for("prefect_server", REQUIREMENTS), "server", "start", *address]
        environment = variables(self.folder, PREFECT_HOME=str(self.folder), **SETTINGS)
        return ServerProcess(command, environment, self.port, "/api/health", self.folder / "server.log")

    def body(self, events: list[Event]) -> object:
        return [translate(event) for event in events]

    def insert(self, database: sqlite3.Connection, events: list[Event]) -> None:
        rows = []
        for event in events:
            sent = translate(event)
            texts = {name: json_text(sent[name]) for name in ("resource", "payload")}
            extra = {"labels": json_text(labels_of(event)), "row": str(uuid.uuid4())}
            rows.append(sent | texts | extra | {"time": sql_time(event), "agent": event["agent"]})
        database.executemany(
            """INSERT INTO events (id, occurred, received, recorded, event, resource_id, resource, payload,
                                   related, related_resource_ids)
               VALUES (:id, :time, :time, :time, :event, :agent, :resource, :payload, '[]', '[]')""",
            rows,
        )
        database.executemany(
            """INSERT INTO event_resources (id, occurred, resource_id, resource_role, resource, event_id)
               VALUES (:row, :time, :agent, '', :labels, :id)""",
            rows,
        )

    def search(self, query: Filter) -> Callable[[], list[str]]:
        fields = query.fields
        wanted: dict[str, Any] = {"occurred": {"since": since(query)}, "resource": {}, "order": "DESC"}
        if "agent" in fields:
            wanted["resource"]["id"] = [fields["agent"]]
        if labels := {name: fields[name] for name in fields.keys() & LABELS}:
            wanted["resource"]["labels"] = labels
        if "category" in fields:
            wanted["event"] = {"prefix": [f"{fields['category']}."]}
        if "type" in fields:
            wanted["event"] = {"name": [fields["type"]]}
        if query.any_word:
            wanted["text"] = {"query": " ".join(query.any_word)}
        request = {"filter": wanted, "limit": PAGE}
        return lambda: [event["id"] for event in self.api.post("/api/events/filter", request)["events"]]
