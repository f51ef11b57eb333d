import pytest


@pytest.mark.parametrize(
    ("path", "names"),
    [("/stats", "q by interval"), ("/feed", "search range"), ("/activities", "agent status limit cursor")],
)
def test_a_blank_parameter_counts_as_absent(company, path, names):
    company.agent("designer").post("/activities", {"title": "Review"})
    assert company.owner.get(path, **dict.fromkeys(names.split(), "")) == company.owner.get(path)
    assert "sinse" in company.owner.refused(400, "GET", path, sinse="")


def test_the_description_says_what_an_event_is_sent_as(company):
    description = company.owner.get("/openapi.json")
    content = description["paths"]["/api/v1/events"]["post"]["requestBody"]["content"]
    assert content["application/x-ndjson"]["schema"] == {"$ref": "#/components/schemas/Report"}
    assert description["components"]["schemas"]["Report"]["required"] == ["type"]


def test_null_for_an_optional_field_of_a_post_gives_its_default(company):
    budget = company.owner.post("/budgets", {"limit_usd": 1, "team": None, "period": None, "action": None})
    assert (budget["period"], budget["action"]) == ("month", "pause")
    assert company.agent().post("/approvals", {"title": "May I?", "expires_in": None})["status"] == "pending"
    assert "limit_usd" in company.owner.refused(400, "POST", "/budgets", {"limit_usd": None})
    assert "perod" in company.owner.refused(400, "POST", "/budgets", {"limit_usd": 1, "perod": None})


@pytest.mark.parametrize(
    ("method", "path", "body", "hint"),
    [
        ("GET", "/stats?interval=week", None, "It takes: day, hour, minute."),
        ("POST", "/members", {"email": "a@b.c", "role": "boss"}, "It takes: admin, auditor, member, owner."),
        ("POST", "/keys", {"name": "k", "agnet": "a"}, "It takes: name, agent, service."),
        ("PATCH", "/agents/designer", {"capabilities": {"flying": True}}, "It takes: activities."),
        ("POST", "/events", {"type": "a.b", "actor": {"kind": "user", "id": "a"}}, "agent, human, system"),
        ("POST", "/events", {"type": "a.b", "usage": {"prompt_tokens": 1}}, "input_tokens"),
    ],
)
def test_a_refusal_lists_what_would_be_taken(company, method, path, body, hint):
    assert hint in company.owner.refused(400, method, path, body)


def test_an_uptime_monitor_may_ask_for_the_head_alone(site):
    reply = site.http.head(f"{site.url}/healthz")
    assert (reply.status_code, reply.content) == (200, b"")
    assert site.http.get(f"{site.url}/healthz").json() == {"status": "ok"}
