from urllib.parse import quote

import pytest

from tests.support.trail import deployments
from wakelog.audit import entries
from wakelog.model.problems import Unavailable

SECRET = "sk-ant-api03-" + "a1B2" * 24


def trail(api, q=""):
    return api.get("/audit/entries", q=q, limit=1000)["items"]


def test_the_trail_holds_the_audited_kinds_and_no_others(company):
    audited = ["approval.requested", "budget.hard_breach", "credential.accessed", "deployment.failed"]
    company.service.report(
        *({"id": type, "type": type} for type in [*audited, "task.completed", "budget.top_up"]),
        {"id": "flagged", "type": "task.completed", "sensitive": True},
    )
    assert {entry["id"] for entry in trail(company.owner, "-category:admin,audit")} == {*audited, "flagged"}
    indexes = sorted(entry["audit"] for entry in trail(company.owner))
    assert indexes == list(range(len(indexes)))


def test_every_view_is_recorded_first_with_who_and_which_query(company):
    auditor = company.member("ann", "auditor")
    trail(auditor, "status:denied")
    company.owner.refused(400, "GET", "/audit/entries", q="since:banana")
    views = trail(auditor, "type:audit.viewed")
    assert [(view["actor"]["id"], view["payload"]["query"]) for view in views] == [
        (auditor.id, "type:audit.viewed"),
        (auditor.id, "status:denied"),
    ]


def refuse_to_write(*_):
    raise Unavailable("The disk is full.")


def test_nothing_is_shown_if_the_view_cannot_be_recorded(company, monkeypatch):
    monkeypatch.setattr(entries, "_record_view", refuse_to_write)
    assert company.owner.refused(503, "GET", "/audit/entries") == "The disk is full."
    assert company.page("/audit").status_code == 503


@pytest.mark.parametrize(
    "path", ["entries", "key", "checkpoint", "bundle", "entries/d0/proof", "entries/d0/receipt"]
)
def test_only_members_with_the_audit_permission_read_it(company, path):
    company.service.report(*deployments(1))
    for outsider in (company.member(), company.agent(), company.service):
        outsider.refused(403, "GET", f"/audit/{path}")
    assert company.member("ann", "auditor").request("GET", f"/audit/{path}").status_code == 200


def test_a_member_limited_to_some_agents_gets_only_their_entries_and_no_bundle(company):
    company.service.report(
        *({"id": id, "type": "deployment.started", "agent": id} for id in ("ours", "theirs"))
    )
    limited = company.member("al", "admin", agents=["ours"])
    assert [entry["id"] for entry in trail(limited, "category:deployment")] == ["ours"]
    limited.refused(404, "GET", "/audit/entries/theirs/receipt")
    limited.refused(404, "POST", "/audit/entries/theirs/amend", {"note": "No."})
    limited.refused(404, "POST", "/audit/entries", {"note": "No.", "agent": "theirs"})
    assert "whole trail" in limited.refused(403, "GET", "/audit/bundle")


def test_an_amendment_is_a_new_entry_that_points_at_the_old_one(company):
    first = company.owner.post("/audit/entries", {"id": "review/Q1", "note": f"Rotated {SECRET}"})
    second = company.owner.post(f"/audit/entries/{quote('review/Q1', safe='')}/amend", {"note": "It was Q2."})
    assert (first["type"], first["note"]) == ("audit.created", "Rotated [redacted]")
    assert (second["type"], second["audit"]) == ("audit.amended", first["audit"] + 1)
    assert second["actor"] == {"kind": "human", "id": company.owner.id}
    assert trail(company.owner, "payload.amends:review/Q1") == [second]
    assert trail(company.owner, "id:review/Q1") == [first]


def test_an_entry_with_an_id_is_safe_to_send_again(company):
    entry = {"id": "n1", "note": f"Found {SECRET}"}
    assert company.owner.post("/audit/entries", entry) == company.owner.post("/audit/entries", entry)
    company.owner.refused(409, "POST", "/audit/entries", {"id": "n1", "note": "Other words."})
    assert len(trail(company.owner, "type:audit.created")) == 1


def test_bad_entries_are_refused(company):
    company.service.report({"id": "plain", "type": "task.completed"}, *deployments(1))
    assert company.owner.refused(400, "POST", "/audit/entries", {"note": " "}) == "note is empty."
    assert "note" in company.owner.refused(400, "POST", "/audit/entries", {"note": "x" * 10_001})
    company.owner.refused(400, "POST", "/audit/entries", {"note": "x", "id": "a\0"})
    company.owner.refused(404, "POST", "/audit/entries/plain/amend", {"note": "Not an entry."})
    auditor = company.member("ann", "auditor")
    auditor.refused(403, "POST", "/audit/entries", {"note": "Mine."})
    auditor.refused(403, "POST", "/audit/entries/d0/amend", {"note": "Mine."})
