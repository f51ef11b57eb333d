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
