"""Arize Phoenix. An event is a span, searched with the GraphQL call that its own span table makes."""

import sqlite3
import uuid
from collections.abc import Callable
from typing import Any

from bench.connection import HOST, BadReply
from bench.fleet import Event
from bench.peers.environment import command_for, variables
from bench.peers.service import Service, json_text, since, sql_time
from bench.process import ServerProcess
from bench.questions import Filter
from bench.scan import PAGE, fields_of, fold, texts_of

REQUIREMENTS = ["arize-phoenix==20.26.1", "opentelemetry-sdk<1.46"]
SETTINGS = {
    "PHOENIX_HOST": HOST,
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
    "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
    "PHOENIX_ENABLE_MCP_SERVER": "false",
}
NEWEST = """
query ($first: Int!, $filter: String, $since: DateTime) {
  project: getProjectByName(name: "default") {
    spans(first: $first, filterCondition: $filter, timeRange: {start: $since},
          sort: {col: startTime, dir: desc}) {
      edges { node { name startTime attributes context { traceId } } }
    }
  }
}
"""


def attributes_of(event: Event) -> dict[str, Any]:
    return {"metadata": fields_of(event), "input": {"value": fold(" ".join(texts_of(event)))}}


def ids_of(event: Event) -> dict[str, str]:
    digits = event["id"].replace("-", "")
    return {"trace_id": digits, "span_id": digits[16:]}


class Phoenix(Service):
    name = "Phoenix"
    ingest_path = "/v1/projects/default/spans"
    file_name = "phoenix.db"
    table = "spans"

    def launch(self) -> ServerProcess:
        command = [*command_for("phoenix_server", REQUIREMENTS), "serve"]
        place = {"PHOENIX_WORKING_DIR": str(self.folder), "PHOENIX_PORT": str(self.port)}
        environment = variables(self.folder, **place, **SETTINGS)
        return ServerProcess(command, environment, self.port, "/healthz", self.folder / "server.log")

    def body(self, events: list[Event]) -> object:
        spans = [
            {"name": event["type"], "context": ids_of(event), "attributes": attributes_of(event)}
            | {
                "start_time": event["time"],
                "end_time": event["time"],
                "span_kind": "AGENT",
                "status_code": "OK",
            }
            for event in events
        ]
        return {"data": spans}

    def insert(self, database: sqlite3.Connection, events: list[Event]) -> None:
        rows = [
            ids_of(event)
            | {"name": event["type"], "time": sql_time(event), "attributes": json_text(attributes_of(event))}
            for event in events
        ]
        database.executemany(
            """INSERT INTO traces (project_rowid, trace_id, start_time, end_time)
               SELECT id, :trace_id, :time, :time FROM projects WHERE name = 'default'""",
            rows,
        )
        database.executemany(
            """INSERT INTO spans (trace_rowid, span_id, name, span_kind, start_time, end_time, attributes,
                                  events, status_code, status_message, cumulative_error_count,
                                  cumulative_llm_token_count_prompt, cumulative_llm_token_count_completion)
               SELECT id, :span_id, :name, 'AGENT', :time, :time, :attributes, '[]', 'OK', '', 0, 0, 0
               FROM traces WHERE trace_id = :trace_id""",
            rows,
        )

    def search(self, query: Filter) -> Callable[[], list[str]]:
        conditions = [f"metadata[{name!r}] == {value!r}" for name, value in query.fields.items()]
        if query.any_word:
            conditions.append(f"({' or '.join(f'{word!r} in input.value' for word in query.any_word)})")
        arguments = {"first": PAGE, "filter": " and ".join(conditions), "since": since(query)}

        def fetch() -> list[str]:
            reply = self.api.post("/graphql", {"query": NEWEST, "variables": arguments})
            if reply.get("errors"):
                raise BadReply(reply["errors"])
            edges = reply["data"]["project"]["spans"]["edges"]
            return [str(uuid.UUID(edge["node"]["context"]["traceId"])) for edge in edges]

        return fetch
