import re
import signal
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.site import Api, eventually


def read_until(process, words):
    text = ""
    while words not in text:
        line = process.stdout.readline()
        assert line, process.stderr.read()
        text += line
    return text


@pytest.fixture
def demo(launch, tmp_path):
    # A developer's own database must never get the demo's company.
    variables = {"TMPDIR": str(tmp_path), "WAKELOG_DB": "nonsense", "PYTHONUNBUFFERED": ""}
    process = launch(None, "demo", variables=variables)
    welcome = read_until(process, "Ctrl-C")
    url, key = re.search(r"WAKELOG_URL=(\S+) WAKELOG_KEY=(\S+)", welcome).groups()
    with httpx.Client(trust_env=False, timeout=30) as http:
        owner = Api(SimpleNamespace(url=url, http=http), key)
        yield SimpleNamespace(process=process, owner=owner, http=http, link=re.search(r"http\S+", welcome)[0])


def test_a_visitor_can_try_everything_and_nothing_is_left_behind(demo, tmp_path):
    owner = demo.owner
    assert "Maya Okafor" in demo.http.get(demo.link, follow_redirects=True).text
    for query in (
        "agent:designer category:approval status:denied since:7d",
        'task:"Launch landing page" category:budget',
        "actor:human (breach OR override)",
    ):
        assert owner.search(query), query

    (refund,) = eventually(lambda: [each for each in owner.every("/approvals") if "5521" in each["title"]])
    owner.post(f"/activities/{refund['activity']}/refresh")
    eventually(lambda: "Checked again" in str(owner.get(f"/activities/{refund['activity']}")["history"]))
    owner.post(f"/approvals/{refund['id']}/answer", {"answer": "approved"})
    eventually(lambda: owner.get(f"/activities/{refund['activity']}")["status"] == "done")
    assert any(activity["private"] for activity in owner.every("/activities"))

    chat = owner.post("/conversations", {"agent": "buyer"})["id"]
    owner.post(f"/conversations/{chat}/messages", {"text": "Hello"})
    eventually(
        lambda: owner.get(f"/conversations/{chat}/messages")["items"][0]["author"]["kind"] == "agent", 40
    )

    eventually(lambda: owner.get("/activities/crawl")["status"] == "waiting")
    assert owner.get("/agents/scout")["held_by"] == ["budget"]
    (budget,) = (each for each in owner.every("/budgets") if each["agent"] == "scout")
    owner.post(f"/budgets/{budget['id']}/top-up", {"amount_usd": 5})
    eventually(lambda: owner.get("/activities/crawl")["status"] == "done", 45)

    assert eventually(lambda: owner.every("/signoffs")) and owner.get("/events", q="is:archived")["items"]

    for type in ("budget.hard_breach", "budget.top_up"):
        assert "Market scout" in read_until(demo.process, f"signature verified: {type}").splitlines()[-1]

    demo.process.send_signal(signal.SIGINT)
    _, complaints = demo.process.communicate()
    assert (demo.process.returncode, complaints.splitlines()[1:]) == (
        0,
        ["The demo has stopped, and its data is deleted."],
    )
    assert list(tmp_path.iterdir()) == []


def test_the_receiver_hears_of_an_approval_and_a_top_up_made_in_the_browser(demo, page):
    page.goto(demo.link)
    page.get_by_role("article", name="5521").get_by_role("button", name="Approve").click()
    heard = read_until(demo.process, "Maya Okafor approved")

    overspent = page.locator("#home-attention li", has_text="Market scout has used up its budget")
    expect(overspent).to_contain_text("paused", timeout=45_000)
    assert demo.owner.get("/agents/scout")["status"] == "paused"
    overspent.get_by_role("link", name="Open budget").click()
    page.get_by_label("Amount in dollars").fill("5")
    page.get_by_role("button", name="Top up").click()
    heard += read_until(demo.process, "signature verified: budget.top_up")
    assert {"approval.answered", "budget.hard_breach"} <= set(re.findall(r"signature verified: (\S+)", heard))
    eventually(lambda: demo.owner.get("/activities/crawl")["status"] == "done", 45)
    assert demo.owner.every("/attention", kind="agent_looping") == []
