from tests.support.activities import started, take, talk


def texts(api, conversation, **params):
    return [one["text"] for one in api.every(f"/conversations/{conversation}/messages", **params)]


def test_a_members_message_wakes_the_agent_and_its_reply_wakes_nobody(company, agent):
    conversation = talk(company.owner)
    path = f"/conversations/{conversation}/messages"
    sent = {"id": "m1", "text": "Review 812, please."}
    assert company.owner.post(path, sent) == company.owner.post(path, sent)
    company.owner.refused(409, "POST", path, sent | {"text": "Something else."})

    (item,) = take(agent)
    assert (item["trigger"], item["conversation"], item["text"]) == (
        "user_message",
        conversation,
        sent["text"],
    )
    assert agent.post(path, {"text": "On it.\0"})["author"] == {"kind": "agent", "id": "designer"}
    assert take(agent) == []
    assert texts(company.owner, conversation, limit=1) == ["On it.\0", "Review 812, please."]


def test_only_its_members_and_its_agent_can_read_it(site, company, agent):
    mia, bo = company.member(), company.member("bo")
    conversation = talk(mia, members=[bo.id])
    assert bo.get(f"/conversations/{conversation}")["members"] == ["bo", "mia"]
    assert [one["id"] for one in agent.every("/conversations")] == [conversation]
    for outsider in (company.owner, started(company, "writer"), site.new_company().owner):
        assert outsider.every("/conversations") == []
        outsider.refused(404, "GET", f"/conversations/{conversation}")
        outsider.refused(404, "GET", f"/conversations/{conversation}/messages")
        outsider.refused(404, "POST", f"/conversations/{conversation}/messages", {"text": "Hello"})
    company.owner.refused(404, "PATCH", f"/conversations/{conversation}", {"members": [company.owner.id]})
    company.owner.refused(409, "POST", "/conversations", {"agent": "designer", "id": conversation})
    company.member("ann", "auditor").refused(403, "POST", "/conversations", {"agent": "designer"})
    company.service.refused(403, "GET", "/conversations")
    company.owner.patch("/members/bo", {"agents": []})
    assert bo.every("/conversations") == []
    bo.refused(404, "GET", f"/conversations/{conversation}/messages")


def test_a_bad_conversation_is_refused_by_name(company, agent):
    for body, named in [
        ({}, "agent"),
        ({"agent": "designer", "members": ["nobody"]}, "'nobody'"),
        ({"agent": "designer", "members": ["a\0"]}, "members"),
        ({"agent": "designer", "url": "javascript:alert(1)"}, "url"),
    ]:
        assert named in company.owner.refused(400, "POST", "/conversations", body)
    company.owner.refused(404, "POST", "/conversations", {"agent": "nobody"})


def test_an_agent_registers_a_conversation_that_is_held_elsewhere(company, agent):
    new = {"id": "ticket-7", "url": "https://desk.example/7", "members": [company.owner.id]}
    assert agent.post("/conversations", new) == agent.post("/conversations", new)
    activity = agent.post("/activities", {"title": "Refund", "conversation": "ticket-7"})
    assert activity["origin"] == "channel"
    assert 'href="https://desk.example/7"' in company.page(f"/activities/{activity['id']}").text


def test_messages_wait_for_a_paused_or_new_agent_and_a_stopped_one_refuses_them(company):
    agent, conversation = company.agent(), talk(company.owner)
    path = f"/conversations/{conversation}/messages"
    company.owner.post(path, {"text": "Before it connects."})
    assert [item["text"] for item in take(agent)] == ["Before it connects."]
    company.owner.post("/agents/designer/pause")
    company.owner.post(path, {"text": "While it is paused."})
    assert take(agent) == []
    company.owner.post("/agents/designer/unpause")
    assert [item["text"] for item in take(agent)] == ["While it is paused."]
    company.owner.post("/agents/designer/stop")
    assert "stopped" in company.owner.refused(409, "POST", path, {"text": "While it is stopped."})
    assert len(texts(company.owner, conversation)) == 2


def test_a_conversation_is_told_who_else_can_now_read_it(company, agent):
    mia, bo = company.member(), company.member("bo")
    started(company, "writer")
    ours, other = talk(mia), talk(mia, "writer")
    company.owner.post("/keys", {"name": "second", "agent": "designer"})
    mia.patch(f"/conversations/{ours}", {"members": [mia.id, bo.id]})
    assert texts(bo, ours) == [
        "Mia added Bo.",
        "Olivia Owner made a key for this agent. Its holder can read this conversation.",
    ]
    assert "Olivia Owner made a key" in company.page(f"/chat/{ours}", mia).text
    assert texts(mia, other) == []
    assert take(agent) == []
