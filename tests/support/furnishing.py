"""One of everything that Wakelog stores about an agent, with a chosen word in every text."""

from urllib.parse import quote


def furnish(company, word, members=(), text=None):
    """Gives the agent's API and the ids by kind. Ids start with `word`, and prose is `text` or `word`."""
    owner, text = company.owner, text or word
    kinds = "agent team task run event entry activity approval budget conversation schedule"
    ids = {kind: f"{word}-{kind}" for kind in kinds.split()}
    owner.post("/teams", {"id": ids["team"], "name": f"{text} team"})
    agent = company.agent(ids["agent"], ids["team"], f"{text} agent")
    path = f"/agents/{in_path(agent.id)}"
    owner.post(f"{path}/start")
    owner.post("/budgets", {"id": ids["budget"], "agent": agent.id, "limit_usd": 7, "action": "alert"})
    owner.post(f"/budgets/{in_path(ids['budget'])}/top-up", {"amount_usd": 1, "reason": text})
    owner.post(f"{path}/schedules", {"id": ids["schedule"], "cron": "0 0 29 2 *", "name": text, "text": text})
    owner.post(f"{path}/triggers", {"text": text, "detail": {text: text}})
    ids["key"] = owner.post("/keys", {"name": text, "agent": agent.id})["id"]
    company.service.report(*_events(ids, word, text))
    converse(owner, agent, ids["conversation"], ids["activity"], text, members)
    asked = {"title": text, "detail": text, "amount_usd": 48, "task": ids["task"], "task_title": text}
    agent.post("/approvals", {"id": ids["approval"], **asked})
    denied = agent.post("/approvals", asked)["id"]
    owner.post(f"/approvals/{denied}/answer", {"answer": "denied", "reason": text})
    owner.post(f"/audit/entries/{in_path(ids['entry'])}/amend", {"note": text})
    return agent, ids


def furnish_company(company, ids, receiver, text):
    """What belongs to no agent. Gives its ids by kind."""
    owner = company.owner
    owner.post("/prices", {"model": text, "input_usd": 1, "output_usd": 2})
    made = {
        "member": ("/members", {"email": "invited@example.com", "name": text}),
        "query": ("/queries", {"name": text, "q": "status:failed"}),
        "webhook": ("/webhooks", {"name": text, "url": receiver.url, "q": "type:webhook.never"}),
        "signoff": ("/signoffs", {"action": "erase", "reason": text, "activities": [ids["activity"]]}),
    }
    return {kind: owner.post(*request)["id"] for kind, request in made.items()} | {"price": text}


def converse(member, agent, conversation, activity, text, others=()):
    """A conversation, and a waiting activity that belongs to it."""
    member.post("/conversations", {"id": conversation, "agent": agent.id, "title": text, "members": others})
    for speaker in (member, agent):
        speaker.post(f"/conversations/{in_path(conversation)}/messages", {"text": text})
    link = f"https://example.com/{in_path(text)}"
    agent.post(
        "/activities", {"id": activity, "title": text, "conversation": conversation, "resource_url": link}
    )
    child = agent.post("/activities", {"title": text, "parent": activity})["id"]
    agent.post(f"/activities/{child}/updates", {"status": "failed", "summary": text})
    agent.post(f"/activities/{in_path(activity)}/updates", {"note": text})


def in_path(id):
    return quote(id, safe="")


def _events(ids, word, text):
    told = {"agent": ids["agent"], "note": text, "payload": {text: text, "to": text, "error": text}}
    work = told | {"task": ids["task"], "task_title": text, "run": ids["run"]}
    usage = {"model": text, "input_tokens": 900, "output_tokens": 70, "cost_usd": 9}
    calls = {"tool_calls": [{"name": text, "status": text}], "checkpoint": text, "duration_ms": 40}
    person = {"kind": "human", "id": f"{word}-person"}
    return [
        told | {"type": "lifecycle.wake", "trigger": f"{word}-trigger", "conversation": f"{word}-chat"},
        work | {"type": "task.started", "id": ids["event"], "actor": person},
        work | {"type": "run.started"},
        work | {"type": "delegation.human_handoff", "subject": {"kind": word, "id": word}},
        work | {"type": "deployment.failed", "id": ids["entry"], "status": f"{word}-status"},
        work | {"type": "run.ended", "status": "failed", "usage": usage, "payload": calls},
        work | {"type": "run.ended", "usage": {"model": f"{word}-unpriced", "input_tokens": 5}},
        told | {"type": "lifecycle.error"},
        told | {"type": "lifecycle.wake"},
    ]
