"""Three nodes behind nginx, on one PostgreSQL and one object store, with no sticky routing."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import httpx
import pytest

from tests.support.ledger import NO_EXPORT_LIMIT, Ledger
from tests.support.s3 import BUCKET
from tests.support.site import Api, eventually
from tests.support.trail import deployments, fetch
from wakelog.audit.checkpoints import VerifierKey
from wakelog.model.ids import new_id
from wakelog.model.times import system_clock, timestamp

pytestmark = [pytest.mark.parametrize("backend", ["postgres"], indirect=True), pytest.mark.timeout(300)]


@pytest.fixture
def new_nodes(new_node, s3, tmp_path):
    def start(*options):
        shared = "--archive", f"s3://{BUCKET}/{new_id()}", "--signing-key", str(tmp_path / "key.pem")
        first = new_node(*shared, *options)
        key = first.init().key
        nodes = [first, *(new_node(*first.options, db=first.db) for _ in range(2))]
        return at_once(lambda node: node.start(), nodes), key

    return start


def at_once(call, each):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(call, each))


def follow_until(api, last_id):
    """As a browser does: it reconnects with the last id that it saw."""
    seqs, deadline = [], time.monotonic() + 240
    while time.monotonic() < deadline:
        resume = {"Last-Event-ID": str(seqs[-1] if seqs else 0)}
        with suppress(httpx.TransportError), api.stream(headers=resume) as response:
            for line in response.iter_lines():
                if line.startswith("data:"):
                    event = json.loads(line.removeprefix("data:"))
                    seqs.append(event["seq"])
                    if event["id"] == last_id:
                        return seqs
        time.sleep(0.1)
    raise TimeoutError


def new_agent(owner):
    owner.post("/agents", {"id": "designer", "name": "Designer"})
    return owner.post("/keys", {"name": "designer", "agent": "designer"})["key"]


def test_killing_a_node_and_restarting_postgresql_loses_repeats_and_skips_nothing(
    new_nodes, new_proxy, postgres, receiver
):
    nodes, key = new_nodes(*NO_EXPORT_LIMIT, "--webhook-allow", "127.0.0.0/8")
    owner = Api(new_proxy(*nodes), key)
    ledger, agent = Ledger(owner, refusals=(502, 503)), Api(owner.site, new_agent(owner))
    owner.post("/webhooks", {"url": receiver.url, "q": "category:deployment"})
    ledger.check_trail()

    with ThreadPoolExecutor() as pool:
        streams = [pool.submit(follow_until, owner, "last") for _ in nodes]
        try:
            with ledger.traffic(1, 5, 20):
                for number in range(20):
                    agent.post("/approvals", {"title": "Refund?", "expires_in": 0.5 + number / 5})
                nodes[0].kill()
                ledger.wait_for_more(200)
                postgres.stop()
                refused = len(ledger.unanswered)
                try:
                    eventually(lambda: len(ledger.unanswered) > refused + 3)
                finally:
                    postgres.start()
                ledger.wait_for_more(200)
            eventually(lambda: len(owner.ids("type:approval.expired")) >= 20)
            ledger.check()
        finally:
            eventually(lambda: ledger.send([{"id": "last", "type": "deployment.completed"}]))
    every_seq = list(range(1, owner.get("/events/last")["seq"] + 1))
    assert [stream.result() for stream in streams] == [every_seq] * 3
    assert len(owner.ids("type:approval.expired")) == 20

    # A delivery whose node died before noting it is made again, under the same id.
    delivered = dict.fromkeys(receiver.ids_up_to("last", seconds=90))
    matching = sorted(owner.search("category:deployment"), key=lambda event: event["seq"])
    assert list(delivered) == [event["id"] for event in matching]
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == len(delivered)


def test_nodes_share_waits_limits_revocations_deadlines_the_archive_and_checkpoints(new_nodes, s3):
    nodes, key = new_nodes()
    owners = [Api(node, key) for node in nodes]
    agent_key = new_agent(owners[0])
    agents = [Api(node, agent_key) for node in nodes]

    for check in a_long_poll_ends, one_export_passes, a_revoked_key_ends, each_deadline_is_met_once:
        check(owners, agents)
    one_node_archives_and_all_read(owners, s3, prefix=nodes[0].options[1].rpartition("/")[2])
    all_sign_one_trail(owners)


def a_long_poll_ends(owners, agents):
    path = "/approvals/" + agents[0].post("/approvals", {"title": "Refund?"})["id"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agents[0].get, path, wait=120)
        answers = at_once(lambda one: one.request("POST", f"{path}/answer", {"answer": "denied"}), owners[1:])
    assert sorted(answer.status_code for answer in answers) == [200, 409]
    assert waiting.result()["status"] == "denied"


def one_export_passes(owners, agents):
    assert sorted(at_once(lambda one: one.request("GET", "/export").status_code, owners)) == [200, 429, 429]


def a_revoked_key_ends(owners, agents):
    made = owners[0].post("/keys", {"name": "script"})
    scripts = [Api(owner.site, made["key"]) for owner in owners]
    assert all(script.get("/agents")["items"] for script in scripts)
    with scripts[2].stream(q="id:secret") as stream:
        owners[0].delete(f"/keys/{made['id']}")
        time.sleep(1)
        assert [script.request("GET", "/agents").status_code for script in scripts] == [401] * 3
        owners[1].report({"id": "secret", "type": "note.written"})
        assert b"data:" not in stream.read()


def each_deadline_is_met_once(owners, agents):
    owners[0].post("/agents/designer/start")
    for agent in agents * 3:
        agent.post("/approvals", {"title": "Deploy?", "expires_in": 1})
        id = agent.post("/activities", {"title": "Review"})["id"]
        soon = timestamp(system_clock() + timedelta(seconds=2))
        agent.post(
            f"/activities/{id}/updates", {"status": "waiting", "waiting_for": "time", "review_at": soon}
        )
    time.sleep(2)
    items = []

    def take_all():
        for taken in at_once(lambda agent: agent.get("/inbox", kind="reminder,approval")["items"], agents):
            items.extend(taken)
        return len(items) >= 19

    eventually(take_all)
    assert Counter(item["kind"] for item in items) == {"reminder": 9, "approval": 10}
    assert len({item["id"] for item in items}) == 19
    assert len(owners[1].ids("type:approval.expired")) == 9
    for activity in owners[2].every("/activities"):
        history = owners[2].get(f"/activities/{activity['id']}")["history"]
        assert [line["kind"] for line in history].count("reminder") == 1


def one_node_archives_and_all_read(owners, s3, prefix):
    ledger = Ledger(owners[0])
    assert ledger.send(ledger.events(100, days=100))
    assert sorted(at_once(lambda one: one.post("/retention/run")["archived"], owners)) == [0, 0, 90]
    assert s3.list_objects_v2(Bucket=BUCKET, Prefix=prefix)["KeyCount"] == 1
    assert at_once(lambda one: len(one.ids("is:archived")), owners) == [90] * 3


def all_sign_one_trail(owners):
    (key,) = set(at_once(lambda one: one.get("/audit/key")["key"], owners))
    sizes = []
    for number, owner in enumerate(owners):
        owner.report(*deployments(3, f"node{number}-"))
        (note,) = set(at_once(lambda one: fetch(one, "/audit/checkpoint"), owners))
        sizes.append(VerifierKey.read(key).open(note.decode()).size)
    assert sizes == [sizes[0], sizes[0] + 3, sizes[0] + 6]
