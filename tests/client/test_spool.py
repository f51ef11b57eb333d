import json
import logging
import multiprocessing
import stat
from pathlib import Path

import pytest

from wakelog import BadInput
from wakelog.client import spool as spooling
from wakelog.client.spool import Spool, spool_folder, spool_limit

MEGABYTE = 1024 * 1024


@pytest.fixture
def spool(tmp_path):
    spool = Spool(tmp_path / "spool" / "agent", 64 * MEGABYTE)
    yield spool
    spool.turn_over(reopen=False)


def drain(spool):
    spool.turn_over(reopen=False)
    lines = []
    for segment in spool.segments():
        if taken := spool.take(segment, left_for=0):
            lines += taken[1]
            spool.remove(taken[0])
    return lines


def test_lines_come_back_in_order_across_segments(spool):
    lines = [b"%06d" % number + b"x" * 1000 for number in range(1500)]
    for line in lines:
        spool.append(line)
    assert len(spool.segments()) >= 2
    assert drain(spool) == lines
    assert not spool.waiting()


def test_only_its_user_can_read_it(spool):
    spool.append(b"{}")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in [spool.folder, *spool.folder.iterdir()]]
    assert modes == [0o700, 0o600]


def test_its_folder_does_not_give_the_key_away():
    assert "wl_agent" not in str(spool_folder("wl_agent_abc"))
    assert spool_folder("wl_agent_abc") != spool_folder("wl_agent_abd")


def test_a_full_spool_drops_its_oldest_events_and_counts_every_one(spool, caplog):
    spool.limit = MEGABYTE
    for number in range(5000):
        spool.append(json.dumps({"n": number, "pad": "x" * 1000}).encode())
    assert sum(path.stat().st_size for path in spool.folder.iterdir()) <= MEGABYTE * 1.01
    events = [json.loads(line) for line in drain(spool)]
    kept = [event["n"] for event in events if "n" in event]
    dropped = sum(event["payload"]["events"] for event in events if "n" not in event)
    assert kept == list(range(dropped, 5000))
    assert dropped > 0
    assert "is full" in caplog.text


def test_a_line_torn_by_a_crash_costs_only_itself(spool, caplog):
    spool.make_folder()
    (spool.folder / "0.open").write_bytes(b'{"n":1}\n{"n":2}\n{"n"')
    assert drain(spool) == [b'{"n":1}', b'{"n":2}']
    assert "cut short" in caplog.text


def test_a_writer_whose_segment_is_taken_goes_on_in_a_new_one(spool):
    spool.append(b"1")
    assert drain(Spool(spool.folder, spool.limit)) == [b"1"]
    spool.append(b"2")
    assert drain(spool) == [b"2"]


def test_a_segment_in_use_by_another_process_is_left_to_it_for_a_while(spool):
    spool.append(b"1")
    other = Spool(spool.folder, spool.limit)
    assert other.take(other.segments()[0], left_for=60) is None


def write_many(folder, name):
    spool = Spool(Path(folder), 64 * MEGABYTE)
    for number in range(3000):
        spool.append(f"{name}-{number}".encode())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_no_line_is_lost_while_processes_write_and_another_takes(spool):
    fork = multiprocessing.get_context("fork")
    writers = [fork.Process(target=write_many, args=(spool.folder, name)) for name in "abc"]
    for writer in writers:
        writer.start()
    seen = set()
    while any(writer.is_alive() for writer in writers):
        seen.update(drain(spool))
    seen.update(drain(spool))
    assert seen == {f"{name}-{number}".encode() for name in "abc" for number in range(3000)}


def test_events_wait_in_memory_when_the_disk_refuses_them(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(spooling, "MEMORY_LINES", 3)
    (tmp_path / "file").touch()
    spool = Spool(tmp_path / "file" / "spool", MEGABYTE)
    for number in range(5):
        spool.append(b"%d" % number)
    assert spool.in_memory == [b"0", b"1", b"2"]
    assert [record.levelno for record in caplog.records] == [logging.WARNING, logging.ERROR]
    spool.in_memory.clear()
    spool.turn_over(reopen=False)
    assert json.loads(spool.in_memory[0])["payload"] == {"events": 2}


@pytest.mark.parametrize("setting", ["lots", "0", "-1", "1.5"])
def test_a_bad_size_is_named(monkeypatch, setting):
    monkeypatch.setenv("WAKELOG_SPOOL_MB", setting)
    with pytest.raises(BadInput, match="WAKELOG_SPOOL_MB"):
        spool_limit()
