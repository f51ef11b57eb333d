import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from tests.support.retention import sign_off


def events_of(response):
    return (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))


def test_a_stream_starts_at_the_end_and_shows_only_what_matches_and_may_be_seen(company):
    designer = company.agent("designer")
    company.service.report({"type": "task.failed", "agent": "designer", "id": "old"})
    with designer.stream(q="status:failed") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        company.service.report(
            {"type": "task.failed", "agent": "other"},
            {"type": "task.started", "agent": "designer"},
            {"type": "task.failed", "agent": "designer", "id": "new"},
        )
        assert next(events_of(stream)) == designer.get("/events/new")


def test_a_stream_resumes_across_a_restart_with_nothing_skipped_or_repeated(new_site):
    site = new_site()
    company = site.new_company()
    with company.owner.stream(q="type:a.b") as stream:
        company.service.report({"type": "a.b"})
        last = next(events_of(stream))["seq"]
    company.service.report(*({"type": "a.b", "id": str(n)} for n in range(3000)))
    site.restart()
    with company.owner.stream(q="type:a.b", after=0, headers={"Last-Event-ID": str(last)}) as stream:
        company.service.report({"type": "a.b", "id": "3000"})
        assert [event["id"] for event in islice(events_of(stream), 3001)] == list(map(str, range(3001)))


def test_concurrent_writers_reach_a_stream_in_order(company):
    with company.owner.stream(q="type:a.b") as stream, ThreadPoolExecutor(4) as pool:
        for size in [1, 700, 3, 40] * 3:
            pool.submit(company.service.report, *[{"type": "a.b"}] * size)
        seqs = [event["seq"] for event in islice(events_of(stream), 744 * 3)]
    assert seqs == list(range(seqs[0], seqs[0] + 744 * 3))


def test_a_bad_stream_request_is_refused_before_it_opens(company):
    assert "banana" in company.owner.refused(400, "GET", "/stream", q="since:banana")
    assert "ends at" in company.owner.refused(400, "GET", "/stream", after=10**9)
    company.service.refused(403, "GET", "/stream")


def test_a_page_hears_of_no_change_that_its_viewer_may_not_see(company):
    company.agent("mine"), company.agent("theirs")
    mia = company.member("mia", agents=["mine"])
    with mia.stream("/changes") as stream:
        company.service.report({"type": "a.b", "agent": "theirs"})
        company.owner.patch("/members/mia", {"name": "Mia M"})
        topics = (line[6:] for line in stream.iter_lines() if line.startswith("data: "))
        assert next(topics) == "access"
        company.service.report({"type": "a.b", "agent": "mine"})
        assert "events" in topics


def test_only_a_stream_that_was_given_no_position_opens_with_a_message_that_has_no_data(company):
    company.service.report({"type": "a.b", "id": "one"})
    seq = company.owner.get("/events/one")["seq"]
    with company.owner.stream(q="id:one", after=0) as stream:
        lines = [line for line in islice(stream.iter_lines(), 4) if not line.startswith(":")]
        assert [line[:6] for line in lines] == [f"id: {seq}", "data: ", ""]
    with company.owner.stream() as stream:
        assert list(islice(stream.iter_lines(), 2)) == [f"id: {seq}", ""]


def test_an_erased_event_leaves_a_streams_memory_though_the_signal_is_lost(company, monkeypatch):
    def text_from(lines, last):
        return "".join(itertools.takewhile(lambda line: last not in line, lines))

    with company.owner.stream() as keeping:
        lines = keeping.iter_lines()
        monkeypatch.setitem(company.site.store.signals._callbacks, "retention", [])
        company.service.report({"id": "first", "type": "a.b"}, {"type": "a.b", "note": "hunter2"})
        text_from(lines, "hunter2")
        sign_off(company, "erase", "hunter2")
        text_from(lines, "audit.purged")
        with company.owner.stream(after=company.owner.get("/events/first")["seq"]) as again:
            assert "hunter2" not in text_from(again.iter_lines(), "audit.purged")
