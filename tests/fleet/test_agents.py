from datetime import timedelta

import pytest

from wakelog.model.times import timestamp

AGENT = "/agents/designer"


def spend_by(company, dimension):
    totals = company.owner.every("/stats", q="cost:>0", by=dimension)
    return {total["key"]: float(total["cost_usd"]) for total in totals}


def teams_of(company):
    return {team["id"]: team["agents"] for team in company.owner.every("/teams", limit=2)}


def test_hiring_writes_its_event_and_is_safe_to_repeat(company):
    new = {"id": "designer", "name": "Dora", "team": "growth"}
    agent = company.owner.post("/agents", new)
    assert agent.items() >= (new | {"status": "stopped", "capabilities": {"activities": True}}).items()
    assert company.owner.post("/agents", new) == agent == company.owner.get(AGENT)
    assert "another name" in company.owner.refused(409, "POST", "/agents", new | {"name": "Other"})
    (hired,) = company.owner.search("category:agent")
    assert (hired["type"], hired["team"], hired["actor"]["id"]) == ("agent.hired", "growth", company.owner.id)


def test_an_id_is_made_from_the_name_and_any_id_has_an_address(company):
    assert [company.owner.post("/agents", {"name": "Ada Bot"})["id"] for _ in "12"] == [
        "ada-bot",
        "ada-bot-2",
    ]
    company.owner.post("/agents", {"id": "web/é 1%"})
    assert company.owner.post("/agents/web%2F%C3%A9%201%25/start")["name"] == "web/é 1%"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "id or a name"),
        ({"id": ".."}, "address"),
        ({"id": "a\0"}, "control"),
        ({"id": "a", "team": " "}, "team is empty"),
        ({"name": "ghp_" + "a1B2" * 9}, "secret"),
        ({"id": "a", "nmae": "A"}, "nmae"),
    ],
)
def test_a_bad_agent_is_refused_by_name(company, body, cause):
    assert cause in company.owner.refused(400, "POST", "/agents", body)


def test_agents_are_listed_by_name_and_filtered(company):
    for id, name, team in [("c", "Chloé", "ops"), ("a", "zed", "ops"), ("b", "Bea 100%", None)]:
        company.owner.post("/agents", {"id": id, "name": name, "team": team})
    company.owner.post("/agents/a/start")
    company.owner.post("/agents/b/retire")

    def ids(**filters):
        return "".join(agent["id"] for agent in company.owner.every("/agents", limit=1, **filters))

    assert ids() == "bca"
    assert [ids(search="LOÉ"), ids(search="%"), ids(search="OP"), ids(team="ops")] == ["c", "b", "ca", "ca"]
    assert [ids(status="sleeping"), ids(retired=True), ids(retired=False)] == ["a", "b", "ca"]


def test_spend_stays_with_the_team_of_the_time_through_a_rename_a_move_and_retirement(company):
    agent = company.agent("designer", "growth")
    agent.report({"type": "run.ended", "usage": {"cost_usd": 12}})
    company.owner.patch(AGENT, {"name": "Dora", "team": "sales"})
    retired = company.owner.post(f"{AGENT}/retire")
    assert (retired["status"], retired["hold"], retired["team"]) == ("stopped", "retired", "sales")
    assert (spend_by(company, "team"), spend_by(company, "agent")) == ({"growth": 12}, {"designer": 12})
    types = [event["type"] for event in company.owner.search("agent:dora -category:admin")]
    assert types == ["agent.retired", "agent.moved", "agent.renamed", "run.ended"]


def test_a_late_event_gets_the_team_that_its_agent_had_then(site, company):
    agent, times = company.agent("designer", "growth"), []
    for team in (None, "sales"):
        site.clock.advance(hours=1)
        times.append(timestamp(site.clock() - timedelta(minutes=30)))
        company.owner.patch(AGENT, {"team": team})
    agent.report(*({"type": "note.made", "time": time} for time in times), {"type": "note.made"})
    assert [event.get("team") for event in company.owner.search("type:note.made")] == [
        "sales",
        None,
        "growth",
    ]


def test_imported_history_keeps_the_teams_and_cycles_that_it_came_with(site, company):
    then = {"agent": "old", "time": timestamp(site.clock() - timedelta(days=1))}
    history = [then | {"type": "lifecycle.wake"}, then | {"type": "lifecycle.error", "team": "ops"}]
    company.service.post("/events", history, **{"import": True})
    stored = company.owner.search("agent:old")
    assert [(event.get("team"), event.get("wake_cycle")) for event in stored] == [("ops", None), (None, None)]
    agent = company.owner.get("/agents/old")
    assert (agent["team"], agent["status"], agent["last_seen"]) == ("ops", "error", then["time"])


def test_a_retired_agent_loses_its_keys_and_takes_no_orders(company):
    agent = company.agent("designer")
    assert company.owner.post(f"{AGENT}/retire") == company.owner.post(f"{AGENT}/retire")
    agent.refused(401, "GET", "/inbox")
    assert all(key["revoked"] for key in company.owner.every("/keys", agent="designer"))
    for method, path in [("POST", "/start"), ("POST", "/pause"), ("POST", "/triggers"), ("PATCH", "")]:
        assert "retired" in company.owner.refused(409, method, AGENT + path, {})
    assert "retired" in company.owner.refused(409, "POST", "/agents", {"id": "designer"})
    assert company.service.report({"type": "lifecycle.wake", "agent": "designer"})["held"] == ["designer"]
    assert company.owner.get(AGENT)["status"] == "stopped"


def test_a_capability_is_switched_and_the_change_is_audited_once(company):
    company.agent("designer")
    for _ in "12":
        changed = company.owner.patch(AGENT, {"capabilities": {"activities": False}})
    assert changed["capabilities"] == {"activities": False}
    (entry,) = company.owner.search("type:admin.agent_changed is:audit")
    assert entry["payload"] == {"capabilities": {"activities": False}}
    assert "flying" in company.owner.refused(400, "PATCH", AGENT, {"capabilities": {"flying": True}})


def test_a_policy_sends_its_agents_matching_events_to_the_audit_trail(company):
    agent, other = company.agent("designer", "growth", "Dora"), company.agent("writer")
    company.owner.patch(
        AGENT, {"sensitive": ["refund payload.usd:>100", "agent:dora team:growth type:db.drop"]}
    )
    large = {"type": "shop.refund", "payload": {"usd": 480}}
    agent.report(large | {"id": "large"}, large | {"payload": {"usd": 5}}, {"id": "drop", "type": "db.drop"})
    other.report(large)
    assert company.owner.ids("is:audit is:sensitive -category:admin") == ["drop", "large"]
    assert agent.report(large | {"id": "large"})["duplicates"] == 1
    assert agent.get(AGENT)["sensitive"] == []
    company.owner.patch(AGENT, {"sensitive": []})
    agent.report(large | {"id": "later"})
    assert "audit" not in company.owner.get("/events/later")


@pytest.mark.parametrize("query", ["", "(open", "colour:red", "since:1h", "is:audit"])
def test_a_policy_that_cannot_work_is_refused(company, query):
    company.agent("designer")
    assert "sensitive[1]" in company.owner.refused(400, "PATCH", AGENT, {"sensitive": ["fine", query]})


def test_nobody_acts_as_someone_else(site, company):
    agent, other = company.agent("designer"), company.agent("writer")
    assert site.http.get(f"{site.url}/api/v1/agents").status_code == 401
    as_a_person = {"type": "lifecycle.start", "actor": {"kind": "human", "id": company.owner.id}}
    assert "another actor" in agent.refused(400, "POST", "/events", as_a_person)
    agent.refused(400, "POST", "/events", {"type": "lifecycle.stop", "agent": "writer"})
    agent.refused(404, "GET", "/agents/writer")
    agent.refused(403, "POST", f"{AGENT}/unpause")
    agent.refused(403, "PATCH", AGENT, {"sensitive": []})
    assert [listed["id"] for listed in other.every("/agents")] == ["writer"]


def test_a_member_limited_to_one_agent_learns_of_no_other(company):
    for id, team in [("designer", "growth"), ("writer", "growth"), ("seller", "sales")]:
        company.agent(id, team)
    limited = company.member(role="admin", agents=["designer"])
    assert [agent["id"] for agent in limited.every("/agents")] == ["designer"]
    assert limited.every("/teams") == [{"id": "growth", "name": "growth", "agents": 1}]
    assert limited.refused(404, "POST", "/agents/writer/pause") == "There is no agent 'writer'."
    for path in ("/agents", "/teams"):
        limited.refused(403, "POST", path, {"id": "seller"})


def test_teams_are_created_reorganized_and_merged_while_history_stays(company):
    designer = company.agent("designer", "growth")
    company.agent("writer", "growth")
    designer.report({"type": "run.ended", "usage": {"cost_usd": 3}})
    for _ in "12":
        assert company.owner.post("/teams", {"id": "brand", "name": "Brand"})["agents"] == 0
    company.owner.refused(409, "POST", "/teams", {"id": "brand"})
    company.owner.patch("/teams/brand", {"name": "Brand studio", "add": ["writer", "writer"]})
    assert teams_of(company) == {"brand": 1, "growth": 1}
    merged = company.owner.post("/teams/growth/merge", {"into": "brand"})
    assert merged == {"id": "brand", "name": "Brand studio", "agents": 2}
    company.owner.patch("/teams/brand", {"remove": ["writer"]})
    designer.report({"type": "run.ended", "usage": {"cost_usd": 4}})
    assert (teams_of(company), spend_by(company, "team")) == ({"brand": 1}, {"growth": 3, "brand": 4})
    assert [(event["status"], event["payload"]) for event in company.owner.search("category:team")] == [
        ("reorganized", {"removed": ["writer"]}),
        ("merged", {"from": ["growth"], "name": "growth"}),
        ("reorganized", {"name": "Brand studio", "added": ["writer"]}),
        ("created", {"name": "Brand"}),
    ]


def test_a_bad_change_to_a_team_changes_nothing(company):
    company.agent("designer", "growth")
    company.owner.refused(404, "PATCH", "/teams/growth", {"remove": ["designer"], "add": ["nobody\0"]})
    company.owner.refused(400, "PATCH", "/teams/growth", {"remove": ["designer"], "add": ["designer"]})
    company.owner.refused(400, "POST", "/teams/growth/merge", {"into": "growth"})
    company.owner.refused(404, "POST", "/teams/growth/merge", {"into": "nowhere"})
    assert teams_of(company) == {"growth": 1}
