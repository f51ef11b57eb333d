"""An agent that has been started, and short ways to do what the tests of activities keep doing."""

from datetime import timedelta

from wakelog.fleet.activities.reporting import open_activity, update_activity
from wakelog.model.activities import NewActivity, Update
from wakelog.model.times import timestamp


def started(company, id="designer"):
    agent = company.agent(id)
    company.owner.post(f"/agents/{id}/start")
    take(agent)
    return agent


def take(agent):
    """Empties the inbox, and gives what was in it."""
    items = []
    while batch := agent.get("/inbox", limit=100)["items"]:
        agent.post("/inbox/ack", {"ids": [item["id"] for item in batch]})
        items += batch
    return items


def opened(agent, title="Review pull request 812", **fields):
    return agent.post("/activities", {"title": title, **fields})["id"]


def update(agent, id, **fields):
    return agent.post(f"/activities/{id}/updates", fields)


def waiting(site, **delay):
    """The fields of an update that waits that long."""
    return {
        "status": "waiting",
        "waiting_for": "reply",
        "review_at": timestamp(site.clock() + timedelta(**delay)),
    }


def later(site, **delay):
    site.clock.advance(**delay)
    site.sweep()


def state(api, id):
    return api.get(f"/activities/{id}")


def talk(member, agent="designer", **fields):
    return member.post("/conversations", {"agent": agent, **fields})["id"]


def wait_in_bulk(tx, caller, review_at):
    for number in range(100):
        id = open_activity(tx, caller, NewActivity(title=f"Job {number}")).id
        update_activity(tx, caller, id, Update(status="waiting", waiting_for="time", review_at=review_at))
