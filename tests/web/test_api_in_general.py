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
