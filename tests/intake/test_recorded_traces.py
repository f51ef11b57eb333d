"""Request bodies from the real exporter, for scripted runs whose truth is known."""

import gzip
import random
import zlib

import pytest

from tests.intake.otlp import EXPECTED, as_json, export, protobuf, recorded, send, summary, truth, wait_out
from wakelog.storage.schema.intake import traces


@pytest.mark.parametrize("name", EXPECTED)
def test_a_whole_trace_is_recorded_at_once_and_only_once(company, name):
    spans = recorded(name)
    reply = export(
        company.service, gzip.compress(as_json(spans)), "application/json", content_encoding="gzip"
    )
    assert (reply.status_code, reply.json()) == (200, {})
    assert summary(company) == truth(name)
    send(company.service, spans[:2])
    wait_out(company.site, hours=2)
    assert company.read(lambda reader: reader.all(reader.select(traces))) == []
    assert export(company.service, zlib.compress(protobuf(spans)), content_encoding="deflate").content == b""
    assert summary(company) == truth(name)


@pytest.mark.parametrize("name", EXPECTED)
def test_spans_may_be_shuffled_split_and_repeated(company, name):
    spans, chance = recorded(name), random.Random(name)
    spans += chance.sample(spans, 3)
    chance.shuffle(spans)
    for start in range(0, len(spans), 3):
        send(company.service, spans[start : start + 3])
    wait_out(company.site, minutes=1)
    assert summary(company) == truth(name)


def test_a_restart_loses_nothing_even_when_the_root_came_first(new_site):
    site = new_site()
    names = ["langgraph-delegate.pb", "openai-agents-handoff.pb", "pydantic-ai-delegate.pb"]
    cases = [(name, site.new_company(), recorded(name)[::step]) for name in names for step in (1, -1)]
    for _, company, spans in cases:
        send(company.service, spans[: len(spans) // 2])
    site.restart()
    for _, company, spans in cases:
        send(company.service, spans[len(spans) // 2 :])
    wait_out(site, seconds=4)
    for name, company, _ in cases:
        assert summary(company) == truth(name)


@pytest.mark.parametrize(
    ("name", "agent"),
    [("pydantic-ai-delegate.pb", "coordinator"), ("langgraph-delegate.pb", "demo-langgraph")],
)
def test_a_trace_without_its_root_is_killed_after_an_idle_hour_and_may_still_end(company, name, agent):
    *children, root = recorded(name)
    send(company.service, children)
    wait_out(company.site, minutes=59)
    assert company.owner.search("category:run") == []
    wait_out(company.site, minutes=2)
    (killed,) = company.owner.search("type:run.killed")
    (finished,) = company.owner.search("type:run.ended")
    assert (killed["agent"], killed["usage"]["input_tokens"]) == (agent, 280)
    assert (finished["agent"], finished["payload"]["parent_run"]) == ("researcher", killed["run"])

    wait_out(company.site, hours=5)
    send(company.service, [root])
    assert company.owner.search("type:run.ended agent:coordinator")[0]["run"] == killed["run"]
    assert len(company.owner.search("type:run.started")) == 2
    wait_out(company.site, days=8)
    assert len(company.owner.search("type:run.killed")) == 1
    assert company.owner.get("/stats", q="category:run")["items"][0]["tokens"] == 455


@pytest.mark.parametrize("name", ["langgraph-plain.pb", "pydantic-ai-plain.pb"])
def test_a_root_that_comes_alone_waits_for_the_rest(company, name):
    *children, root = recorded(name)
    send(company.service, [root])
    wait_out(company.site, seconds=20)
    send(company.service, children)
    wait_out(company.site, seconds=4)
    assert summary(company) == truth(name)


def test_an_agent_key_owns_every_run_and_the_run_page_nests_them(company):
    send(company.agent("helpdesk"), recorded("openai-agents-delegate.pb"))
    outer, inner = company.owner.search("type:run.ended agent:helpdesk")
    assert [outer["payload"]["name"], inner["payload"]["name"]] == ["coordinator", "researcher"]
    page = company.page(f"/runs/{outer['run']}").text
    assert "ask_researcher" in page and "check_stock" in page


def test_no_prompt_reply_argument_or_error_message_is_kept(company):
    for name in EXPECTED:
        send(company.service, recorded(name))
    waiting = b"".join(row.state for row in company.read(lambda reader: reader.all(reader.select(traces))))
    kept = waiting + str(company.owner.search()).encode()
    assert b"check_stock" in waiting
    for private in (b"Please look", b"A-17", b"KB-1", b"Refunded", b"model overloaded", b"Traceback"):
        assert private not in kept
