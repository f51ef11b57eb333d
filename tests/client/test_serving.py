import asyncio
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import wakelog
from tests.support.site import eventually
from wakelog.client import inbox


@contextmanager
def serving(agent, handler):
    with ThreadPoolExecutor(1) as thread:
        served = thread.submit(agent.serve, handler)
        try:
            yield served
        finally:
            agent.stop()
    served.result()


def trigger(rig, **detail):
    rig.owner.post("/agents/designer/triggers", {"trigger": "custom_event", "detail": detail})


def start(rig):
    rig.owner.post("/agents/designer/start")


def left_in_inbox(rig):
    rig.site.clock.advance(seconds=inbox.LEASE_SECONDS + 1)
    return rig.api.get("/inbox")["items"]


def test_each_item_is_a_wake_and_then_a_sleep_or_an_error(rig):
    seen = []

    def handle(item):
        seen.append(item.trigger)
        if item.detail.get("bad"):
            raise ValueError("Cannot do that")

    start(rig)
    with serving(rig.agent, handle):
        trigger(rig, bad=True)
        trigger(rig)
        eventually(lambda: len(seen) == 3)
    events = rig.logged("type:lifecycle.wake,lifecycle.sleep,lifecycle.error")
    assert seen == ["initial", "custom_event", "custom_event"]
    assert [(event.verb, event.wake_cycle) for event in events] == [
        *(("wake", 1), ("sleep", 1), ("wake", 2), ("error", 2), ("wake", 3), ("sleep", 3))
    ]
    assert events[3].payload == {"error": "ValueError: Cannot do that"}
    assert left_in_inbox(rig) == []


def test_a_chat_message_is_answered_and_its_text_stays_out_of_the_log(rig):
    def handle(item):
        if item.trigger == "user_message":
            rig.agent.activity("Review the contract")
            rig.agent.reply(item, f"On it, after {len(rig.agent.messages(item.conversation))} message.")
            with rig.agent.task("Chat"):
                raise ValueError(f"Cannot parse {item.text!r}")

    start(rig)
    chat = rig.owner.post("/conversations", {"agent": "designer"})["id"]
    rig.owner.post(f"/conversations/{chat}/messages", {"text": "About the Quillfeather merger"})
    with serving(rig.agent, handle):
        [error] = eventually(lambda: rig.logged("type:lifecycle.error"))
    assert (error.conversation, error.payload["error"]) == (chat, "ValueError: Cannot parse '[withheld]'")
    assert rig.logged("Quillfeather") == []
    assert [message.text for message in rig.agent.messages(chat)][1:] == ["On it, after 1 message."]
    [activity] = rig.agent.activities()
    assert (activity.state.conversation, activity.state.origin) == (chat, "internal_chat")


def test_two_async_agents_talk_to_each_other(rig):
    writer_key = rig.company.agent("writer").key
    start(rig)
    rig.owner.post("/agents/writer/start")

    async def main():
        heard = asyncio.get_running_loop().create_future()
        async with rig.async_agent() as designer, wakelog.AsyncAgent(rig.site.url, writer_key) as writer:

            async def write(item):
                if item.trigger == "assistant_message":
                    await writer.reply(item, item.text.upper())

            async def design(item):
                if item.trigger == "initial":
                    await designer.message("writer", "a headline")
                else:
                    heard.set_result(item.text)
                    designer.stop()

            writing = asyncio.create_task(writer.serve(write))
            await designer.serve(design)
            writing.cancel()
            await asyncio.wait([writing])
            return heard.result()

    assert asyncio.run(main()) == "A HEADLINE"


def test_two_copies_share_the_items_and_handle_none_twice(rig):
    seen = []
    start(rig)
    with (
        wakelog.Agent(rig.site.url, rig.api.key) as copy,
        serving(rig.agent, seen.append),
        serving(copy, seen.append),
    ):
        for number in range(20):
            trigger(rig, number=number)
        eventually(lambda: len(seen) >= 21)
    assert sorted(item.detail.get("number", -1) for item in seen) == list(range(-1, 20))


def test_a_slow_handler_keeps_its_item(own_rig, monkeypatch):
    monkeypatch.setattr(inbox, "RENEW_SECONDS", 0.02)
    taken, renewed = [], threading.Semaphore(0)
    renew = inbox.extend

    async def counted(*arguments):
        await renew(*arguments)
        renewed.release()

    def handle(item):
        for _ in range(3):
            own_rig.site.clock.advance(seconds=inbox.LEASE_SECONDS * 0.6)
            while renewed.acquire(blocking=False):
                pass
            assert renewed.acquire(timeout=10) and renewed.acquire(timeout=10)
            taken.append(own_rig.api.get("/inbox")["items"])
        own_rig.agent.stop()

    monkeypatch.setattr(inbox, "extend", counted)
    start(own_rig)
    own_rig.agent.serve(handle)
    assert taken == [[], [], []]


def test_serving_goes_on_through_a_restart_that_falls_within_a_handler(own_rig, caplog):
    seen, down = [], threading.Event()

    def handle(item):
        seen.append(item.trigger)
        down.wait(30)

    start(own_rig)
    with serving(own_rig.agent, handle):
        eventually(lambda: seen)
        with own_rig.outage():
            down.set()
            eventually(lambda: "keeps trying" in caplog.text)
        trigger(own_rig)
        eventually(lambda: len(seen) == 2)
    assert seen == ["initial", "custom_event"]
    assert left_in_inbox(own_rig) == []


def test_an_item_that_a_hold_cut_short_comes_first_on_resume(own_rig):
    done = []

    def handle(item):
        if not own_rig.logged("type:lifecycle.pause"):
            trigger(own_rig)
            own_rig.owner.post("/agents/designer/pause")
        with own_rig.agent.run():
            done.append(item.trigger)

    start(own_rig)
    with serving(own_rig.agent, handle):
        eventually(lambda: own_rig.logged("type:lifecycle.sleep"))
        own_rig.owner.post("/agents/designer/unpause")
        eventually(lambda: len(done) == 2)
    assert done == ["initial", "custom_event"]


SERVING = """
import sys, wakelog
def handle(item):
    print("handling", flush=True)
    sys.stdin.readline()
    print("handled")
wakelog.Agent().serve(handle)
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_the_item_in_hand_finish(own_rig, number):
    start(own_rig)
    process = own_rig.python("-c", SERVING, stdin=-1)
    assert process.stdout.readline() == "handling\n"
    process.send_signal(number)
    assert process.communicate("\n", timeout=20) == ("handled\n", "")
    assert process.returncode == 0
    assert len(own_rig.owner.ids("type:lifecycle.sleep")) == 1
    assert left_in_inbox(own_rig) == []


AMONG_OTHERS = """
import asyncio, sys, wakelog
async def handle(item):
    print("handling", flush=True)
    await asyncio.to_thread(sys.stdin.readline)
async def main():
    await asyncio.gather(wakelog.AsyncAgent().serve(handle), asyncio.Event().wait())
asyncio.run(main())
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_still_ends_a_program_that_does_more_than_serve(own_rig, number):
    start(own_rig)
    process = own_rig.python("-c", AMONG_OTHERS, stdin=-1)
    process.stdout.readline()
    process.send_signal(number)
    process.communicate("\n", timeout=20)
    assert process.returncode == -number
    assert len(own_rig.owner.ids("type:lifecycle.sleep")) == 1
    assert left_in_inbox(own_rig) == []


def test_the_item_of_a_killed_process_comes_back(own_rig):
    start(own_rig)
    process = own_rig.python("-c", SERVING, stdin=-1)
    process.stdout.readline()
    process.kill()
    process.communicate()
    assert [item["trigger"] for item in left_in_inbox(own_rig)] == ["initial"]


def test_a_retired_agent_stops_serving(own_rig):
    start(own_rig)
    with pytest.raises(wakelog.Unauthenticated):
        own_rig.agent.serve(lambda item: own_rig.owner.post("/agents/designer/retire"))


def test_an_async_handler_is_pointed_to_the_async_agent(own_rig):
    with pytest.raises(TypeError, match="AsyncAgent"):
        own_rig.agent.serve(asyncio.sleep)
