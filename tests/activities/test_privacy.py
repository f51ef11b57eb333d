from tests.support.activities import later, opened, state, take, talk, update, waiting
from wakelog.fleet.activities.erasure import erase_activity
from wakelog.fleet.activities.overview import overview
from wakelog.fleet.conversations.erasure import erase_message


def confide(site, member, agent):
    """A conversation and two activities, with the word `zebra` in every text that they have."""
    conversation = talk(member, title="zebra talk")
    message = member.post(f"/conversations/{conversation}/messages", {"text": "zebra message"})
    id = opened(agent, "zebra title", conversation=conversation, resource_url="https://example.com/zebra")
    part = opened(agent, "zebra part", parent=id)
    update(agent, part, note="zebra note", status="done", summary="zebra summary")
    update(agent, id, note="zebra note", **waiting(site, minutes=1))
    later(site, minutes=2)
    member.post(f"/activities/{id}/refresh")
    return conversation, message["id"], id, part


def test_outside_the_conversation_even_an_owner_sees_only_that_it_exists(site, company, agent):
    mia, owner = company.member(), company.owner
    conversation, _, id, part = confide(site, mia, agent)

    hidden = [
        {"id": part, "agent": "designer", "status": "done", "private": True},
        {"id": id, "agent": "designer", "status": "waiting", "private": True},
    ]
    assert owner.every("/activities") == hidden
    assert state(owner, id) == hidden[1]
    assert owner.every("/activities", overdue=True) == []
    groups = company.read(overview, owner.caller, 8)
    assert [group.total for group in groups] == [0, 0, 1, 1]
    owner.refused(403, "GET", f"/activities/{id}/updates")
    owner.refused(403, "GET", "/activities", parent=id)
    owner.refused(403, "POST", f"/activities/{id}/refresh")
    owner.refused(404, "GET", "/activities", conversation=conversation)
    assert state(mia, id)["title"] == "zebra title"
    assert [group.total for group in company.read(overview, mia.caller, 8)] == [1, 0, 0, 1]

    for path in ("/", "/activities", "/agents/designer/activities", f"/activities/{id}"):
        seen = company.page(path)
        assert "Private activity" in seen.text
        assert "zebra" not in seen.text
        assert "zebra title" in company.page(path, mia).text
    for path in ("/chat", f"/chat/{conversation}", "/agents/designer", "/activity"):
        assert "zebra" not in company.page(path).text
    assert "zebra" not in str(owner.search())
    assert owner.post(f"/activities/{id}/cancel", {"reason": "Stuck."}) == hidden[1] | {"status": "cancelled"}


def test_leaving_the_conversation_or_losing_messaging_hides_it(site, company, agent):
    mia, bo = company.member(), company.member("bo")
    conversation = talk(mia, members=[bo.id, company.owner.id])
    id = opened(agent, conversation=conversation)
    assert not state(bo, id)["private"]
    company.owner.patch(f"/members/{bo.id}", {"permissions": {"message": False}})
    mia.patch(f"/conversations/{conversation}", {"members": [mia.id, bo.id]})
    assert state(bo, id)["private"]
    assert state(company.owner, id)["private"]


def test_without_the_permission_or_the_agent_activities_appear_nowhere(site, company, agent):
    blind, limited = company.member("bo", permissions={"activities": False}), company.member("cy", agents=[])
    conversation = talk(blind)
    id = opened(agent, "zebra title", conversation=conversation)
    opened(agent, "zebra in the open")
    blind.refused(403, "GET", "/activities")
    assert limited.every("/activities") == []
    limited.refused(404, "GET", f"/activities/{id}")
    for member, path, status in [
        (blind, "/", 200),
        (blind, f"/chat/{conversation}", 200),
        (blind, "/agents/designer/activities", 403),
        (blind, f"/activities/{id}", 403),
        (limited, "/", 200),
        (limited, "/activities", 200),
        (limited, "/agents/designer/activities", 404),
    ]:
        seen = company.page(path, member)
        assert seen.status_code == status
        assert "zebra" not in seen.text
        assert "Private activity" not in seen.text


def test_erasure_takes_the_text_from_the_activity_the_message_and_the_inbox(site, company, agent):
    conversation, message, id, part = confide(site, company.owner, agent)
    company.write(erase_message, message)
    for erased in (id, part, id):
        company.write(erase_activity, erased)

    items = take(agent)
    assert [item["kind"] for item in items] == ["reminder", "refresh"]
    assert "zebra" not in str([items, state(agent, id), state(agent, part)])
    assert [one["text"] for one in agent.every(f"/conversations/{conversation}/messages")] == ["[erased]"]
    again = {"id": part, "title": "zebra part", "parent": id}
    assert agent.post("/activities", again)["title"] == "[erased]"
