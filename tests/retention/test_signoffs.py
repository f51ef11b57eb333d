import random

import pytest

from tests.support.activities import opened, started, talk
from tests.support.retention import aged, files_holding, sign_off
from tests.support.site import eventually
from wakelog.log import rollups
from wakelog.retention import runs, signoffs
from wakelog.storage import slack, sqlite_index

SECRET = "hunter2zyxxq"


def request(api, action="erase", q=SECRET, **fields):
    return api.post("/signoffs", {"action": action, "q": q, "reason": "It leaked.", **fields})


def test_a_request_fixes_its_events_and_only_an_owner_approves_it(company):
    admin = company.member("ada", "admin")
    company.service.report(aged(1, "first", note=SECRET))
    signoff = request(admin, "purge")
    company.service.report(aged(1, "later", note=SECRET))
    approve = f"/signoffs/{signoff['id']}/approve"

    assert (signoff["count"], signoff["status"]) == (1, "pending")
    assert SECRET not in str([signoff, admin.get("/signoffs"), admin.search("category:admin")])
    admin.refused(403, "POST", approve)
    assert company.owner.post(approve)["status"] == "done"
    assert company.owner.ids(SECRET) == ["later"]
    assert "done already" in company.owner.refused(409, "POST", approve)
    (entry,) = company.owner.search("type:audit.purged")
    assert (entry["actor"]["id"], entry["payload"]["signoff"]) == (company.owner.id, signoff["id"])


def test_a_member_cannot_request_and_an_admin_of_some_agents_covers_only_theirs(company):
    company.service.report(aged(1, agent="designer", note=SECRET), aged(1, agent="writer", note=SECRET))
    company.member().refused(403, "POST", "/signoffs", {"action": "erase", "q": SECRET, "reason": "x"})
    limited, whole = company.member("lim", "admin", agents=["designer"]), request(company.owner)
    assert (request(limited)["count"], whole["count"]) == (1, 2)
    assert len(limited.get("/signoffs")["items"]) == 1
    limited.refused(404, "GET", f"/signoffs/{whole['id']}")


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"q": " "}, 400, "q is empty"),
        ({"q": "sinse:1h"}, 400, "since"),
        ({"reason": " "}, 400, "reason"),
        ({"action": "shred"}, 400, "action"),
        ({"action": "purge", "messages": ["m"]}, 400, "can be erased"),
        ({"activities": ["no\0ne"]}, 404, "no activity"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(company, fields, status, cause):
    body = {"action": "erase", "q": "x", "reason": "It leaked."} | fields
    assert cause in company.owner.refused(status, "POST", "/signoffs", body)


def test_a_request_that_names_its_id_is_safe_to_repeat(company):
    assert request(company.owner, id="one") == request(company.owner, id="one")
    other = {"id": "one", "action": "erase", "q": "other", "reason": "It leaked."}
    company.owner.refused(409, "POST", "/signoffs", other)


def test_a_declined_request_removes_nothing(company):
    company.service.report(aged(1, "kept", note=SECRET))
    path = f"/signoffs/{request(company.owner)['id']}"
    company.member("ada", "admin").refused(403, "POST", f"{path}/decline")
    assert company.owner.post(f"{path}/decline")["status"] == "declined"
    company.owner.refused(409, "POST", f"{path}/approve")
    assert company.owner.ids(SECRET) == ["kept"]


@pytest.mark.parametrize("action", ["purge", "erase"])
def test_a_legal_hold_blocks_it_until_lifted(company, action):
    company.service.report(aged(1, "held", note=SECRET))
    approve = f"/signoffs/{request(company.owner, action)['id']}/approve"
    company.owner.patch("/settings/retention", {"legal_hold": True})
    assert "legal hold" in company.owner.refused(409, "POST", approve)
    assert sign_off(company, "archive", SECRET)["status"] == "done"
    company.owner.patch("/settings/retention", {"legal_hold": False})
    company.owner.post("/retention/run")
    assert company.owner.ids(SECRET) == ["held"]
    company.owner.post(approve)
    assert company.owner.ids(SECRET) == []


def test_an_erased_event_keeps_its_id_seq_time_and_type_and_is_still_a_duplicate(company):
    content = {"agent": "designer", "note": SECRET, "usage": {"cost_usd": 3}, "payload": {"k": SECRET}}
    events = [aged(1, "hot", **content), aged(100, "cold", **content)]
    company.service.report(*events)
    company.owner.post("/retention/run")
    before = company.owner.search(SECRET)

    assert sign_off(company, "erase", SECRET)["count"] == 2

    for old in before:
        new = company.owner.get(f"/events/{old['id']}")
        assert all(new[name] == old[name] for name in ("id", "seq", "time", "type", "archived"))
        assert new["erased"] and not new.keys() & content.keys()
    assert company.service.report(*events)["duplicates"] == 2
    (total,) = company.owner.get("/stats", q="category:task")["items"]
    assert (total["count"], total["cost_usd"]) == (2, "0")


def test_a_stream_that_resumes_is_not_served_the_text_from_memory(company):
    with company.owner.stream() as open_stream:
        lines = open_stream.iter_lines()
        company.service.report(aged(0, "leak", note=SECRET))
        assert any(SECRET in line for line in lines)
        seq = company.owner.get("/events/leak")["seq"]
        sign_off(company, "erase", SECRET)
        with company.owner.stream(after=seq - 1) as resumed:
            assert '"erased":true' in next(line for line in resumed.iter_lines() if '"leak"' in line)


def test_an_approval_that_was_interrupted_is_finished_unasked(new_site):
    site = new_site()
    company = site.new_company()
    company.service.report(aged(0, note=SECRET))
    id = request(company.owner)["id"]
    company.write(signoffs.approve, company.owner.caller, id)
    site.clock.advance(minutes=1)
    site.run(runs.run_due(site.store))
    assert eventually(lambda: company.owner.get(f"/signoffs/{id}")["status"] == "done")
    assert company.owner.ids(SECRET) == []


def test_the_largest_events_are_archived_and_erased(company):
    events = [aged(100, f"e{n}", note=f"{SECRET} {n} " + 'é\0"退' * 15_000) for n in range(3)]
    company.service.report(*events)
    assert company.owner.post("/retention/run")["archived"] == 3
    sign_off(company, "erase", "id:e1")
    assert [event["note"] for event in company.owner.search(SECRET)] == [events[2]["note"], events[0]["note"]]


def test_the_record_of_a_purge_can_never_be_removed(company):
    company.service.report(aged(1, "gone", "credential.accessed"))
    sign_off(company, "purge", "id:gone")
    entries = company.owner.search("type:audit.purged")
    for action in ("purge", "erase"):
        assert sign_off(company, action, "type:audit.purged")["count"] == 0
    assert company.owner.search("type:audit.purged") == entries


def test_erased_text_is_in_no_file_wherever_it_was_copied(new_site):
    site = new_site()
    company = site.new_company()
    agent, owner = started(company), company.owner
    labels = dict.fromkeys(("status", "team", "task", "task_title", "run", "trigger", "note"), SECRET)
    labels["usage"] = {"model": SECRET, "cost_usd": 1}
    for days in (0, 100):
        agent.report(aged(days, **labels), aged(days, type="credential.accessed", payload={"k": SECRET}))
    agent.report(*(aged(number % 3 * 50) for number in range(rollups.BLOCK)))
    approval = agent.post("/approvals", {"title": f"Use {SECRET}?"})["id"]
    owner.post(f"/approvals/{approval}/answer", {"answer": "denied", "reason": f"Not {SECRET}."})
    activity = opened(agent, f"Rotate {SECRET}")
    message = owner.post(f"/conversations/{talk(owner)}/messages", {"text": f"It is {SECRET}"})["id"]
    owner.post("/retention/run")
    sign_off(company, "archive", "category:credential until:90d", reason=f"They hold {SECRET}.")
    site.clock.advance(minutes=6)
    assert "audit.viewed" in str(owner.search(SECRET) and owner.search(SECRET))

    sign_off(company, "erase", SECRET, activities=[activity], messages=[message])

    assert files_holding(site.settings.data, SECRET) == []
    assert owner.search(SECRET) == []
    shown = [owner.get(path) for path in ("/signoffs", "/approvals", "/activities")] + [agent.get("/inbox")]
    assert SECRET not in str(shown)


def test_no_stale_copy_stays_in_a_page_of_a_busy_database(new_site, monkeypatch):
    monkeypatch.setattr(slack, "_BYTES_A_STEP", 1024 * 1024)
    monkeypatch.setattr(sqlite_index, "_PAGES_A_STEP", 5)
    site = new_site(db=None)
    company, chance = site.new_company(), random.Random(1)
    for _ in range(12):
        secrets = [
            f"{chance.randrange(16**6):x}{SECRET}" if chance.random() < 0.3 else None for _ in range(500)
        ]
        company.service.report(
            *(
                aged(
                    chance.uniform(0, 120),
                    task=one or f"{chance.random()}",
                    task_title=one or "Plain",
                    status=one,
                )
                | {"run": "leaky" if one else "fine", "usage": {"cost_usd": 1}}
                for one in secrets
            )
        )
    company.owner.post("/retention/run")
    sign_off(company, "erase", "run:leaky")
    assert files_holding(site.settings.data, SECRET) == []
    assert company.read(lambda reader: reader.sql("PRAGMA integrity_check")) == [("ok",)]


@pytest.mark.parametrize("q", ["id:Rotate-1,{message}", "Rotate-1 OR {message}"])
def test_a_query_of_ids_erases_activities_and_messages(company, q):
    agent, owner = started(company), company.owner
    agent.post("/activities", {"id": "Rotate-1", "title": SECRET})
    conversation = talk(owner)
    message = owner.post(f"/conversations/{conversation}/messages", {"text": SECRET})["id"]
    assert request(owner, q="id:Rotate-1 status:failed")["count"] == 0

    done = sign_off(company, "erase", q.format(message=message))

    assert (done["activities"], done["messages"]) == (["Rotate-1"], [message])
    assert SECRET not in str([owner.get("/activities"), owner.get(f"/conversations/{conversation}/messages")])


def test_an_empty_query_archives_everything(company):
    company.service.report(aged(0, "entry", type="credential.accessed"), aged(0, "plain"))
    sign_off(company, "archive")
    assert {"entry", "plain"} <= set(company.owner.ids("is:archived"))
