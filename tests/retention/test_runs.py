from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.retention import aged, archive_paths, files_holding
from wakelog.log import rollups
from wakelog.log.scan import scan
from wakelog.query.grammar import parse
from wakelog.query.tree import EVERYTHING
from wakelog.retention import commits, runs, steps
from wakelog.retention.job import Job
from wakelog.storage import index
from wakelog.storage.archive import catalog, engine

SETTINGS = "/settings/retention"


def run(company):
    return company.owner.post("/retention/run")


def test_the_defaults_are_ninety_days_hot_and_two_years_archived(company):
    expected = {"hot_days": 90, "archive_days": 730, "audit_days": None, "legal_hold": False}
    assert company.owner.get(SETTINGS) == expected


@pytest.mark.parametrize("change", [{"hot_days": 89}, {"archive_days": 0}, {"audit_days": 36_500}])
def test_only_an_owner_shortens_a_period(company, change):
    admin = company.member("ada", "admin")
    assert "Only an owner" in admin.refused(403, "PATCH", SETTINGS, change)
    assert company.owner.patch(SETTINGS, change).items() >= change.items()
    (event,) = company.owner.search("type:admin.retention_changed")
    assert event["payload"]["to"] == change


def test_an_admin_lengthens_periods_and_places_a_hold_but_cannot_lift_it(company):
    admin = company.member("ada", "admin")
    assert admin.patch(SETTINGS, {"hot_days": 91, "legal_hold": True})["legal_hold"]
    admin.refused(403, "PATCH", SETTINGS, {"legal_hold": False})
    assert not company.owner.patch(SETTINGS, {"legal_hold": False})["legal_hold"]


def test_retention_is_closed_to_members_agents_and_admins_of_some_agents(company):
    limited = company.member("lim", "admin", agents=["designer"])
    for api in (company.member(), company.agent(), company.service, limited):
        api.refused(403, "PATCH", SETTINGS, {"hot_days": 100})
        api.refused(403, "POST", "/retention/run")
        api.refused(403, "POST", "/retention/preview", {})


@pytest.mark.parametrize(
    "change",
    [
        {"hot_days": -1},
        {"hot_days": 0, "archive_days": 0},
        {"hot_days": None},
        {"archive_days": 10**9},
        {"hot": 1},
    ],
)
def test_a_bad_setting_is_named(company, change):
    assert next(iter(change)) in company.owner.refused(400, "PATCH", SETTINGS, change)


def test_old_events_move_to_the_archive_and_are_still_found_as_they_were(company):
    usage = {"input_tokens": 7, "cost_usd": 0.0004}
    old = aged(91, "a/old", note="客户退款已批准, Größe", usage=usage, payload={"n": 1.50, "deep": [{}]})
    company.service.report(old, aged(89, "recent"), aged(400, "kept", "credential.accessed"))
    before = company.owner.get("/events/a%2Fold")

    assert run(company) == {"archived": 1, "purged": 0}

    assert company.owner.get("/events/a%2Fold") == before | {"archived": True}
    assert company.owner.ids("-category:admin,audit") == ["recent", "a/old", "kept"]
    for q in ("退款", "größe", "GRÖSSE", "is:archived"):
        assert company.owner.ids(q) == ["a/old"]
    (total,) = company.owner.get("/stats", q="category:task")["items"]
    assert (total["count"], total["tokens"], total["cost_usd"]) == (2, 7, "0.0004")
    assert company.service.report(old)["duplicates"] == 1
    assert run(company) == {"archived": 0, "purged": 0}


def test_a_query_that_the_hot_store_answers_opens_no_file(company, monkeypatch):
    company.service.report(aged(100, "old"), aged(2, "a"), aged(1, "b"))
    run(company)
    monkeypatch.delattr(engine, "run")

    assert company.owner.ids("category:task since:30d") == ["b", "a"]
    assert company.owner.ids("category:task -is:archived") == ["b", "a"]
    assert company.owner.get("/events", q="category:task", limit=1)["items"][0]["id"] == "b"
    assert company.owner.get("/stats", q="since:7d category:task")["items"][0]["count"] == 2
    reaches = [
        company.read(catalog.may_reach, parse(q, company.site.clock())) for q in ("", "since:7d", "is:audit")
    ]
    assert reaches == [True, False, False]


def test_a_preview_says_what_a_change_would_remove_and_removes_nothing(company):
    company.service.report(aged(5), aged(20), aged(40), aged(100), aged(400, type="credential.accessed"))
    run(company)
    change = {"hot_days": 10, "archive_days": 20, "audit_days": 365}

    assert company.owner.post("/retention/preview", change) == {"archive": 1, "purge": 2, "audit_due": 1}
    assert company.owner.get(SETTINGS)["hot_days"] == 90

    company.owner.patch(SETTINGS, change)
    assert run(company) == {"archived": 1, "purged": 2}
    assert len(company.owner.ids("category:credential -is:archived")) == 1


def test_a_legal_hold_stops_purges_but_not_archiving(company):
    company.service.report(aged(100, "old"))
    company.owner.patch(SETTINGS, {"archive_days": 1, "legal_hold": True})
    assert run(company) == {"archived": 1, "purged": 0}
    company.owner.patch(SETTINGS, {"legal_hold": False})
    assert run(company) == {"archived": 0, "purged": 1}
    company.owner.refused(404, "GET", "/events/old")
    assert archive_paths(company) == []


def test_a_hold_that_is_placed_during_a_run_stops_its_purge(company, monkeypatch):
    company.service.report(aged(100, "old"))
    company.owner.patch(SETTINGS, {"archive_days": 1})
    terms = steps.event_terms
    monkeypatch.setattr(
        steps,
        "event_terms",
        lambda event: company.owner.patch(SETTINGS, {"legal_hold": True}) and terms(event),
    )
    assert run(company) == {"archived": 1, "purged": 0}


def test_a_purged_word_is_gone_from_indexes_rollups_titles_and_archives(new_site):
    site = new_site()
    company, word = site.new_company(), "zyxxqwert"
    marked = {"note": f"a {word} b", "status": word, "task": word, "task_title": word, "payload": {"k": word}}
    company.service.report(aged(101, f"{word}-1", **marked), aged(100, "stays"))
    run(company)
    company.service.report(aged(101, f"{word}-2", **marked), *(aged(89) for _ in range(rollups.BLOCK)))
    assert files_holding(site.settings.data, word)

    company.owner.patch(SETTINGS, {"archive_days": 11})
    assert run(company) == {"archived": 0, "purged": 2}

    assert company.owner.ids(word) == []
    assert company.owner.ids("is:archived") == ["stays"]
    assert word not in str(company.owner.get("/stats", by="status"))
    assert word not in str(company.read(every_row))
    assert files_holding(site.settings.data, word) == []
    assert sum(event["payload"]["count"] for event in company.owner.search("type:audit.purged")) == 2


def every_row(reader):
    tables = ("rollups", "task_titles", "event_ids", "new_ids")
    return [reader.sql(f"SELECT * FROM {table}") for table in tables]


def test_small_files_are_merged(company):
    for number in range(3):
        company.service.report(aged(100 - number, f"e{number}"))
        run(company)
    (path,) = archive_paths(company)
    assert list(path.parent.iterdir()) == [path]
    assert company.owner.ids("is:archived") == ["e2", "e1", "e0"]


def test_an_emptied_segment_is_dropped_later_and_can_come_back(company):
    company.service.report(aged(200, "first"))
    run(company)
    assert len(company.read(index.thinned)) == 1
    company.site.clock.advance(minutes=11)
    run(company)
    assert company.read(index.thinned) == []
    company.service.report(aged(200, "second"))
    assert company.owner.ids("category:task") == ["second", "first"]


def test_a_scan_gives_each_event_once_although_they_are_archived_meanwhile(company):
    company.service.report(*(aged(100 + number % 7) for number in range(300)))
    expected = len(company.owner.ids("-type:audit.viewed"))
    last_seq = max(event["seq"] for event in company.owner.search("-type:audit.viewed"))
    pages = scan(company.site.store, company.number, EVERYTHING, up_to=last_seq)

    async def next_page():
        return await anext(pages, None)

    found = company.site.run(next_page())
    assert run(company)["archived"] == 300
    while page := company.site.run(next_page()):
        found += page
    assert len(set(found)) == len(found) == expected


def test_the_run_is_due_hourly_and_once_among_several_nodes(new_site, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "_CHECK_SECONDS", 3600)
    first = new_site(archive=str(tmp_path / "shared"))
    database = first.settings.db or f"sqlite:///{first.settings.data}/wakelog.db"
    sites = [first, new_site(db=database, archive=first.settings.archive)]
    company = first.new_company()
    company.service.report(*(aged(100) for _ in range(50)))

    first.run(runs.run_due(first.store))
    assert company.owner.get("/retention/status")["succeeded"] is None
    for site in sites:
        site.clock.advance(minutes=61)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda site: site.run(runs.run_due(site.store)), sites * 2))

    status = company.owner.get("/retention/status")
    assert (status["archived"], status["archive_events"], status["failure"]) == (50, 50, None)
    assert status["next_run"] > status["succeeded"]


def test_a_job_that_has_lost_its_lock_cannot_commit(company, monkeypatch):
    company.service.report(aged(100, "old"))
    terms = steps.event_terms
    with monkeypatch.context() as patch:
        patch.setattr(steps, "event_terms", lambda event: company.write(commits.take_turn) and terms(event))
        assert "Another node" in company.owner.refused(503, "POST", "/retention/run")
    assert run(company) == {"archived": 1, "purged": 0}


def test_with_no_hot_days_a_run_archives_all_but_audit_entries(company):
    company.owner.patch(SETTINGS, {"hot_days": 0, "audit_days": 0})
    company.service.report(aged(0, "plain"), aged(0, "entry", type="credential.accessed"))
    company.owner.post("/retention/run")
    assert company.owner.ids("id:plain,entry is:archived") == ["plain"]
    assert "waiting for a sign-off" in company.page("/settings/compliance").text


def test_a_job_that_has_lost_its_lock_leaves_the_next_jobs_unfinished_file_alone(company):
    company.service.report(aged(100, "old"))
    run(company)
    (path,), (file,) = archive_paths(company), company.read(catalog.live_files)
    late = Job(company.site.store, company.number, company.write(commits.take_turn))
    company.write(commits.announce, company.write(commits.take_turn), file._replace(name=f"{file.name}.next"))
    (unfinished := path.with_name(f"{path.name}.next")).touch()
    with pytest.raises(commits.Interrupted):
        company.site.run(late.delete_dead_files())
    assert unfinished.exists()
