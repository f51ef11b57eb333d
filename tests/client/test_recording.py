import asyncio
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

import wakelog


def story(events):
    return [(event.type, event.status) for event in events]


def test_an_event_arrives_with_its_fields_and_its_own_time(rig):
    moment = datetime.now(UTC).replace(microsecond=250_000) - timedelta(hours=1)
    id = rig.agent.log("deployment.completed", time=moment, note="Shipped 4.2", payload={"hosts": {"a"}})
    [event] = rig.logged()
    assert (event.id, event.at, event.agent, event.team) == (id, moment, "designer", "growth")
    assert (event.note, event.payload) == ("Shipped 4.2", {"hosts": ["a"]})


def test_a_task_and_its_run_tell_the_whole_story(rig):
    with rig.agent.task("Launch landing page") as task, task.run() as run:
        run.usage("house-model", input_tokens=1200, output_tokens=300, cost_usd=0.1)
        run.usage("house-model", input_tokens=10, cost_usd="0.2")
        run.tool_call("browser", ms=12.4)
        run.checkpoint = "https://example.com/state"
        rig.agent.log("credential.accessed")
    events = rig.logged()
    assert [event.type for event in events] == [
        *("task.started", "run.started", "run.usage", "run.usage", "credential.accessed"),
        *("run.ended", "task.completed"),
    ]
    assert {(event.task, event.task_title) for event in events} == {(task.id, "Launch landing page")}
    assert {event.run for event in events[1:]} == {run.id}
    assert events[-2].payload["tool_calls"] == [{"tool": "browser", "ms": 12}]
    assert events[-1].payload.items() >= {"tokens": 1510, "checkpoint": run.checkpoint}.items()
    [total] = rig.client.stats(f"task:{task.id}")
    assert (total.tokens, total.cost_usd) == (1510, Decimal("0.3"))


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        (ValueError("no"), [("run.ended", "failed"), ("task.failed", "failed")]),
        (KeyboardInterrupt(), [("run.killed", "killed"), ("task.cancelled", "cancelled")]),
        (SystemExit(0), [("run.ended", "completed"), ("task.completed", "completed")]),
        (SystemExit(3), [("run.ended", "failed"), ("task.failed", "failed")]),
    ],
    ids=repr,
)
def test_the_way_out_of_the_block_decides_the_outcome(own_rig, error, ending):
    with pytest.raises(type(error)), own_rig.agent.task("Work") as task, task.run():
        raise error
    assert story(own_rig.logged()[2:]) == ending


def test_every_other_transition_has_a_call(own_rig):
    agent = own_rig.agent
    agent.workflow("launch", "invoked")
    with agent.task("Work", workflow="launch").create().assign("writer") as task:
        task.delegate("writer")
        task.delegate("counsel", team="legal", reason="Needs a lawyer")
        task.delegate("mia", human=True)
        task.pause()
    task.resume().cancel("No longer needed")
    agent.compacted(tokens_before=9000, tokens_after=800)
    agent.indexed_memory(chunks=4)
    assert [event.verb for event in own_rig.logged()] == [
        *("invoked", "created", "assigned", "started", "intra_team", "cross_team", "human_handoff"),
        *("paused", "resumed", "cancelled", "compactify", "memory_index"),
    ]
    assert [event.payload for event in own_rig.logged("team:legal")] == [
        {"to": "counsel", "to_team": "legal"}
    ]


def test_concurrent_async_tasks_keep_their_events_apart(own_rig):
    async def work(agent, title):
        async with agent.task(title) as task, task.run():
            await asyncio.sleep(0.01)
            await agent.log("note.made", note=title)

    async def main():
        async with own_rig.async_agent() as agent:
            await asyncio.gather(*(work(agent, title) for title in "abc"))

    asyncio.run(main())
    notes = own_rig.logged("type:note.made")
    assert sorted((event.note, event.task_title) for event in notes) == [("a", "a"), ("b", "b"), ("c", "c")]


def test_a_rejected_event_is_named_and_costs_no_other(own_rig, caplog):
    own_rig.agent.log("note.first")
    bad = own_rig.agent.log("Not A Type")
    own_rig.agent.log("note.huge", note="x" * 300_000)
    own_rig.agent.log("note.last")
    assert [event.type for event in own_rig.logged()] == ["note.first", "note.last"]
    assert f"rejected the event 'Not A Type' ({bad})" in caplog.text
    assert "'note.huge'" in caplog.text


def test_a_held_agent_starts_no_run_until_the_hold_is_lifted(rig):
    rig.agent.log("lifecycle.start")
    rig.agent.flush()
    rig.owner.post("/agents/designer/pause")
    with pytest.raises(wakelog.Held), rig.agent.task("Work") as task, task.run():
        pytest.fail("The run began.")
    with pytest.raises(wakelog.Held):
        rig.agent.flush() and rig.agent.run().start()
    rig.owner.post("/agents/designer/unpause")
    with task, task.run():
        assert not rig.agent.held
    assert [event.verb for event in rig.logged("category:task,run")] == [
        *("started", "paused", "resumed", "started", "ended", "completed")
    ]


def test_a_run_that_breaks_the_budget_is_the_last(rig):
    rig.owner.post("/budgets", {"agent": "designer", "limit_usd": 1, "period": "day"})
    with rig.agent.run() as run:
        for _ in range(4):
            run.usage(cost_usd="0.30")
    with pytest.raises(wakelog.Held):
        rig.agent.run().start()


@pytest.mark.parametrize(
    ("url", "key", "named"),
    [("localhost:8470", "k", "WAKELOG_URL"), (None, None, "WAKELOG_KEY"), (None, "a b", "WAKELOG_KEY")],
)
def test_a_bad_setting_is_named_at_once(url, key, named):
    with pytest.raises(wakelog.Problem, match=named):
        wakelog.Agent(url, key)
