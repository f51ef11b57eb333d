import json

import pytest

from wakelog.client.sending import BATCH_EVENTS


def file_of(tmp_path, *lines):
    path = tmp_path / "events.jsonl"
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    return path


def test_importing_a_file_twice_adds_nothing_even_without_ids(as_, company, tmp_path):
    path = tmp_path / "events.csv"
    path.write_text("Type;Note;Cost\nrun.ended;same;0,5\nrun.ended;same;0,5\nrun.ended;other;1\n")
    first, second = as_(company.owner)("import", path), as_(company.service)("import", path)
    assert (first.status, first.out) == (0, "Imported 3 events; 0 already there; 0 rejected.\n")
    assert (second.status, second.out) == (0, "Imported 0 events; 3 already there; 0 rejected.\n")
    stored = company.owner.search("category:run")
    assert [(event["usage"]["cost_usd"], event["imported"]) for event in stored] == [
        (1, True), (0.5, True), (0.5, True),
    ]  # fmt: skip


def test_a_long_file_is_one_import_and_the_servers_refusals_name_their_lines(as_, company, tmp_path):
    events = [{"id": str(n), "type": "task.created"} for n in range(2 * BATCH_EVENTS + 10)]
    future = {"id": "future", "type": "task.created", "time": "2999-01-01T00:00:00Z"}
    ran = as_(company.service)("import", file_of(tmp_path, "", "{", *events, "", future))
    assert ran.status == 1
    assert [line.partition(":")[0] for line in ran.err.splitlines()] == ["line 2", f"line {len(events) + 4}"]
    assert company.owner.get("/stats", q="category:task")["items"][0]["count"] == len(events)
    assert len(company.owner.search("type:admin.imported")) == 1


def test_a_dry_run_foretells_the_import_and_stores_nothing(as_, company, tmp_path):
    good = {"id": "a", "type": "task.created"}
    bad = [
        good | {"note": "the same id"},
        {"type": "nodot"},
        {"type": "a.b", "usage": {"cost_usd": -1}},
        {"type": "a.b", "time": "2999-01-01T00:00:00Z"},
        {"type": "a.b", "note": "x" * 300_000},
    ]
    path = file_of(tmp_path, good, good, *bad)
    rehearsal = as_(company.owner)("import", "--dry-run", path)
    assert rehearsal.out.startswith("Dry run: 1 event to import; 1 repeated in the file; 5 rejected.")
    assert company.owner.search("category:task") == []
    real = as_(company.owner)("import", path)
    assert real.out == "Imported 1 event; 1 already there; 5 rejected.\n"
    assert rehearsal.status == real.status == 1
    assert rehearsal.err.splitlines()[1:] == real.err.splitlines()[1:]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_an_export_imports_whole_elsewhere_and_as_duplicates_at_home(as_, site, company, tmp_path, format):
    usage = {"model": "large", "input_tokens": 5, "cost_usd": 0.1}
    payload = {"n": [1.0, None, "退"], "amount": "1,200", "a": {"b": "007"}, "c.d": -1e-7}
    texts = {"id": "-1", "note": '=SUM(A1), "two"\r\nlines ', "task": "007", "task_title": "N/A", "run": " r"}
    company.agent(team="growth").report({"type": "run.ended", "usage": usage, "payload": payload, **texts})
    path = tmp_path / "export"
    path.write_bytes(company.owner.request("GET", "/export", q="category:run", format=format).content)
    assert "0 events; 1 already there" in as_(company.owner)("import", path).out
    other = site.new_company()
    assert as_(other.owner)("import", path).status == 0
    (here,), (there,) = company.owner.search("category:run"), other.owner.search("category:run")
    assert {name for name in there if here.get(name) != there[name]} <= {
        "seq",
        "received",
        "reporter",
        "imported",
    }


def test_a_key_that_may_not_import_is_told_so_once(as_, company, tmp_path):
    ran = as_(company.agent())("import", file_of(tmp_path, {"type": "a.b"}))
    assert ran.status == 1 and ran.err.count("service key") == 1


def test_a_missing_file_is_named(as_, company, tmp_path):
    ran = as_(company.owner)("import", tmp_path / "nothing.csv")
    assert ran.status == 1 and "nothing.csv: No such file" in ran.err


def test_the_all_activity_download_names_the_agents_that_it_brings(as_, company, tmp_path):
    company.agent("a1", name="Our own name")
    rows = [{"assistant_id": id, "assistant_name": "Scout", "event_type": "wake"} for id in ("a1", "a2")]
    assert as_(company.owner)("import", file_of(tmp_path, rows)).status == 0
    assert {agent["id"]: agent["name"] for agent in company.owner.every("/agents")} == {
        "a1": "Our own name",
        "a2": "Scout",
    }
    again = as_(company.service)("import", file_of(tmp_path, rows))
    assert again.status == 0 and "2 already there" in again.out


def test_the_all_activity_download_is_already_there_at_home(as_, company, tmp_path):
    company.agent(team="growth").report(*({"type": f"lifecycle.{verb}"} for verb in ("wake", "sleep") * 10))
    company.owner.post("/agents/designer/pause")
    rows = company.owner.every("/feed")
    rows[0]["created_at"] = "2026-12-01T00:00:00Z"
    ran = as_(company.owner)("import", file_of(tmp_path, rows))
    assert ran.out == f"Imported 0 events; {len(rows) - 1} already there; 1 rejected.\n"
