import shutil
import signal
from datetime import UTC, datetime

import pytest

import wakelog
from tests.support.site import eventually

TOKEN = "ghp_" + "a1" * 18

FAILING = """
import wakelog
with wakelog.Agent().task("Work") as task, task.run():
    raise ValueError("The agent's own trouble")
"""

FORKING = """
import multiprocessing, wakelog
agent = wakelog.Agent()
agent.log("note.parent")
def work(number):
    for _ in range(50):
        agent.log("note.child")
workers = [multiprocessing.get_context("fork").Process(target=work, args=(n,)) for n in range(3)]
[worker.start() for worker in workers]
[worker.join() for worker in workers]
"""


def finished(process):
    _, errors = process.communicate(timeout=30)
    return process.returncode, errors


def test_an_agent_that_raises_while_the_server_is_down_exits_with_its_own_error_and_is_heard_later(own_rig):
    with own_rig.outage():
        status, errors = finished(own_rig.python("-c", FAILING))
        back_at = datetime.now(UTC)
    assert status == 1
    assert "ValueError: The agent's own trouble" in errors
    assert errors.count("Traceback") == 1
    for _ in range(2):
        finished(own_rig.python("-c", "import wakelog; wakelog.Agent()"))
    [failure] = own_rig.client.search("type:task.failed")
    assert failure.payload["error"] == "ValueError: The agent's own trouble"
    assert failure.at < back_at


def test_a_running_agent_catches_up_by_itself_and_keeps_no_secret_meanwhile(own_rig, spool_root, caplog):
    with own_rig.outage():
        ids = [
            own_rig.agent.log("note.made", payload={"deep": [TOKEN], "password": "x1y2"}) for _ in range(300)
        ]
        assert not own_rig.agent.flush(0.2)
        spooled = "".join(path.read_text() for path in spool_root.rglob("*") if path.is_file())
    assert spooled.count("[redacted]") == 600
    assert not any(secret in spooled for secret in (TOKEN, "x1y2", own_rig.api.key))
    eventually(lambda: len(own_rig.owner.ids("type:note.made")) == 300)
    assert [event.id for event in own_rig.logged()] == ids
    assert "Events wait in" in caplog.text


def test_a_spool_that_is_sent_twice_is_stored_once(own_rig, spool_root, tmp_path):
    with own_rig.outage():
        finished(own_rig.python("-c", FAILING))
        shutil.copytree(spool_root, tmp_path / "copy")
    assert len(own_rig.logged()) == 4
    shutil.copytree(tmp_path / "copy", spool_root, dirs_exist_ok=True)
    assert len(own_rig.logged()) == 4


def test_a_killed_process_loses_nothing_that_it_logged(own_rig):
    code = "import os, wakelog; agent = wakelog.Agent(); agent.log('note.last'); os.kill(os.getpid(), 9)"
    assert finished(own_rig.python("-c", code))[0] == -signal.SIGKILL
    assert [event.type for event in own_rig.logged()] == ["note.last"]


def test_forked_workers_send_their_own_events(own_rig):
    assert finished(own_rig.python("-W", "ignore", "-c", FORKING)) == (0, "")
    totals = own_rig.client.stats("category:note", by="type")
    assert {total.key: total.count for total in totals} == {"note.parent": 1, "note.child": 150}


def test_a_new_key_sends_what_the_old_one_left(own_rig):
    own_rig.agent.log("note.early")
    own_rig.agent.flush()
    [old] = [key for key in own_rig.owner.every("/keys") if key["holder"] == "designer"]
    own_rig.owner.delete(f"/keys/{old['id']}")
    eventually(lambda: own_rig.api.request("GET", "/me").status_code == 401)
    assert "Events wait in" in finished(own_rig.python("-c", FAILING))[1]
    key = own_rig.owner.post("/keys", {"name": "new", "agent": "designer"})["key"]
    with wakelog.Agent(own_rig.site.url, key) as agent:
        agent.log("note.late")
    assert len(own_rig.owner.ids("category:task,run,note")) == 6


def test_a_call_that_needs_the_server_says_where_it_looked(own_rig):
    with own_rig.outage(), pytest.raises(wakelog.Unreachable, match=own_rig.site.url):
        own_rig.agent.ask("Refund?")
