"""Traces that follow the conventions but come from no known library, and bad requests."""

from decimal import Decimal

from tests.intake.otlp import Made, agent, chat, export, wait_out
from wakelog.intake.otlp import traces as pending
from wakelog.storage.schema.intake import traces

TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ask"}


def tokens(company):
    return sum(total["tokens"] for total in company.owner.get("/stats", q="category:run")["items"])


def test_spans_that_are_not_about_agents_leave_nothing(company):
    trace = Made(company.service)
    assert trace.send(trace.span(2, 1, 1, 2, {"db.system": "sqlite"}), trace.span(1, 0, 0, 3)) == {}
    assert company.read(lambda reader: reader.all(reader.select(traces))) == []
    Made(company.service).send(trace.span(9, 8, 1, 2))
    wait_out(company.site, hours=2)
    assert company.owner.search("category:run") == []


def test_a_run_is_found_among_other_spans_and_across_services(company):
    company.agent("front", team="sales"), company.agent("back", team="ops")
    trace = Made(company.service)
    trace.send(trace.span(6, 5, 30, 40, chat(7, 1)), trace.span(5, 4, 25, 45, agent("back"), flags=0x300))
    assert len(company.owner.search("type:run.ended agent:back")) == 1
    trace.send(
        trace.span(4, 3, 22, 48),
        trace.span(3, 2, 20, 50, TOOL),
        trace.span(7, 2, 51, 60, chat(10, 2)),
        trace.span(2, 1, 10, 70, agent("front")),
        trace.span(1, 0, 0, 80),
    )
    (delegation,) = company.owner.search("type:delegation.cross_team agent:front")
    assert delegation["payload"]["to_team"] == "ops"
    assert delegation["payload"]["child_run"] == company.owner.search("type:run.ended agent:back")[0]["run"]
    assert tokens(company) == 20


def test_a_finished_run_does_not_wait_for_a_parent_that_is_no_agent(company):
    trace = Made(company.service)
    trace.send(trace.span(3, 2, 1, 2, chat(5, 5)), trace.span(2, 1, 0, 3, agent("worker")))
    wait_out(company.site, seconds=4)
    assert len(company.owner.search("type:run.ended")) == 1
    wait_out(company.site, hours=2)
    assert company.owner.search("type:run.killed") == []


def test_tokens_count_once_when_parents_and_vocabularies_repeat_them(company):
    trace = Made(company.service)
    again = {"openinference.span.kind": "LLM", "llm.token_count.prompt": 100, "llm.token_count.completion": 9}
    trace.send(
        trace.span(3, 2, 2, 3, again),
        trace.span(2, 1, 1, 4, chat(100, 9) | again),
        trace.span(1, 0, 0, 5, chat(100, 9) | agent("a")),
    )
    assert tokens(company) == 109


def test_a_remote_agent_is_taken_at_its_word_and_a_late_call_is_still_counted(company):
    remote, local = Made(company.service), Made(company.service)
    remote.send(remote.span(1, 0, 0, 5, chat(100, 9) | agent("remote")))
    local.send(local.span(1, 0, 0, 9, agent("local")), local.span(2, 1, 1, 2, chat(1, 1)))
    wait_out(company.site, seconds=4)
    for _ in range(2):
        remote.send(remote.span(2, 1, 1, 2, chat(100, 9)))
        local.send(local.span(3, 1, 3, 4, chat(20, 0)), local.span(5, 4, 5, 6, chat(300, 0)))
    wait_out(company.site, hours=2)
    assert (tokens(company), company.owner.search("type:run.killed")) == (431, [])


def test_each_model_is_priced_by_itself_and_an_unknown_one_stays_unpriced(company):
    trace = Made(company.service)
    models = ["gpt-4o-mini", "gpt-4o", "home-made"]
    calls = [trace.span(2 + n, 1, n, n + 1, chat(1_000_000, 0, model)) for n, model in enumerate(models)]
    trace.send(*calls, trace.span(1, 0, 0, 9, agent("a")))
    (total,) = company.owner.get("/stats", q="category:run")["items"]
    assert (total["tokens"], Decimal(total["cost_usd"]), total["unpriced"]) == (3_000_000, Decimal("2.65"), 1)


def test_a_model_call_outside_any_run_counts_only_for_a_known_agent(company):
    for api in (company.service, company.agent("solo")):
        trace = Made(api)
        trace.send(trace.span(1, 0, 0, 5, chat(10, 1)))
    wait_out(company.site, seconds=4)
    assert [(one["type"], one["agent"]) for one in company.owner.search("category:run")] == [
        ("run.usage", "solo")
    ]


def test_odd_names_and_counts_lose_no_run_and_keep_no_secret(company):
    trace, secret = Made(company.service), "sk-proj-" + "a" * 30
    trace.send(
        trace.span(2, 1, 1, 2, chat(-5, 3, "m\0" + "x" * 999)),
        trace.span(7, 7, 1, 2, chat(1, 1)),
        trace.span(1, 0, 0, 5, agent(f"bot\0 {secret}"), status={"code": "STATUS_CODE_ERROR"}),
    )
    wait_out(company.site, seconds=4)
    (ended,) = company.owner.search("type:run.ended status:failed")
    assert (ended["agent"], ended["usage"]["output_tokens"]) == ("bot  [redacted]", 3)
    assert secret.encode() not in company.read(lambda reader: reader.first(reader.select(traces))).state


def test_half_a_character_in_a_prompt_loses_no_run(company):
    trace = Made(company.service)
    cut = {"gen_ai.input.messages": "Hello \ud83d"}
    trace.send(trace.span(2, 1, 1, 2, chat(1, 1) | cut), trace.span(1, 0, 0, 5, agent("bot 🙂")))
    assert company.owner.search("type:run.ended")[0]["agent"] == "bot 🙂"


def test_runs_recorded_long_ago_make_room_in_a_trace_that_never_ends(company, monkeypatch):
    monkeypatch.setattr(pending, "MOST_SPANS", 6)
    trace = Made(company.service)
    for n in range(2, 22, 2):
        spans = trace.span(n + 1, n, n, n + 1, chat(1, 0)), trace.span(n, 1, n, n + 1, agent("a"))
        assert trace.send(*spans) == {}
        wait_out(company.site, minutes=40)
    assert (tokens(company), company.owner.search("type:run.killed")) == (10, [])


def test_bad_spans_are_counted_in_the_reply_and_good_ones_kept(company):
    trace = Made(company.service)
    reply = trace.send(
        trace.span(2, 1, 1, 2, chat(1, 1)),
        trace.span(1, 0, 0, 5, agent("a")),
        trace.span(3, 1, 0, 1, spanId="AAECAwQFBgc="),
        trace.span(4, 1, 0, 3_600_000),
    )["partialSuccess"]
    assert reply["rejectedSpans"] == "2"
    assert "hex" in reply["errorMessage"] and "ahead" in reply["errorMessage"]
    assert tokens(company) == 2


def test_a_trace_past_its_limit_says_so_and_still_ends(company, monkeypatch):
    monkeypatch.setattr(pending, "MOST_SPANS", 3)
    trace = Made(company.service)
    reply = trace.send(*(trace.span(n, 1, n, n + 1, chat(1, 0)) for n in range(2, 7)))
    assert reply["partialSuccess"]["rejectedSpans"] == "2"
    trace.send(trace.span(1, 0, 0, 9, agent("a")))
    assert tokens(company) == 3


def test_bad_requests_are_refused_with_the_cause(company):
    garbled = export(company.service, b"\xff\xff\xff")
    assert (garbled.status_code, garbled.headers["content-type"]) == (400, "application/x-protobuf")
    assert b"not an OTLP trace export" in garbled.content
    assert "resourceSpans" in export(company.service, b'{"resourceSpans": 1}', "application/json").text
    assert export(company.service, b"{}", "text/plain").status_code == 415
    assert export(company.service, b"x", content_encoding="gzip").status_code == 400
    assert export(company.member(role="auditor"), b"").status_code == 403
    assert company.site.http.post(f"{company.site.url}/v1/traces").status_code == 401
    assert export(company.service, b"").status_code == 200
