import itertools
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import psutil
import psycopg

from tests.support.site import eventually


def test_a_kill_under_load_loses_nothing_acknowledged_and_sending_again_repeats_nothing(new_node):
    node = new_node()
    owner = node.init()
    sent, acknowledged, numbers = [], [], itertools.count()

    def write(size):
        with suppress(httpx.TransportError):
            while True:
                batch = [{"type": "a.b", "id": f"e{next(numbers)}", "note": "x" * 200} for _ in range(size)]
                sent.append(batch)
                owner.report(*batch)
                acknowledged.extend(event["id"] for event in batch)

    for round in 1, 2:
        node.start()
        with ThreadPoolExecutor(3) as pool:
            writers = [pool.submit(write, size) for size in (1, 20, 300)]
            eventually(lambda round=round: len(acknowledged) > 1500 * round, seconds=60)
            node.kill()
        assert [writer.result() for writer in writers] == [None] * 3

    node.start()
    assert set(owner.ids("type:a.b")) >= set(acknowledged)
    everything = list(itertools.chain(*sent))
    for start in range(0, len(everything), 5000):
        owner.report(*everything[start : start + 5000])
    assert sorted(owner.ids("type:a.b")) == sorted(event["id"] for event in everything)
    assert owner.get("/stats", q="type:a.b")["items"][0]["count"] == len(everything)
    assert node.stop() == 0


def test_the_server_outlives_its_writer(new_node):
    node = new_node()
    owner = node.init()
    node.start()
    owner.report({"type": "a.b", "id": "before"})
    for child in psutil.Process(node.process.pid).children():
        child.kill()
    eventually(lambda: owner.request("POST", "/events", {"type": "a.b", "id": "after"}).is_success)
    assert owner.ids("type:a.b") == ["after", "before"]


def test_a_second_server_and_a_newer_database_are_refused(new_node):
    node = new_node().start()
    assert "/setup?token=wl_setup_" in "".join(itertools.islice(node.process.stdout, 3))
    assert {path.stat().st_mode & 0o077 for path in [node.data, *node.data.iterdir()]} == {0}
    second = node.command("serve", "--port", 0)
    assert (second.returncode, "already using the data folder" in second.stderr) == (1, True)
    node.stop()

    with closing(
        psycopg.connect(node.db) if node.db else sqlite3.connect(node.data / "wakelog.db")
    ) as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
        database.commit()
    newer = node.command("serve", "--port", 0)
    assert (newer.returncode, "newer version" in newer.stderr) == (1, True)
