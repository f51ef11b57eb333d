import asyncio
from contextlib import suppress
from datetime import timedelta

import pytest

import wakelog


def test_an_activity_goes_from_running_through_waiting_to_done(rig):
    review = rig.agent.activity("Review pull request 812", resource_url="https://example.com/812")
    review.progress("Read the diff.")
    review.wait("reply", check_in=timedelta(hours=4))
    assert review.status == "waiting"
    review.resume()
    review.done("Merged.")
    shown = rig.owner.get(f"/activities/{review.id}")
    assert (shown["status"], shown["summary"]) == ("done", "Merged.")
    assert "Read the diff." in [line["text"] for line in shown["history"]]
    with pytest.raises(wakelog.Conflict):
        review.progress("Too late.")


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (None, "done"),
        (ValueError("no"), "failed"),
        (KeyboardInterrupt(), "cancelled"),
        (wakelog.Held(""), "running"),
    ],
)
def test_leaving_the_block_settles_it(own_rig, error, status):
    with suppress(BaseException), own_rig.agent.activity("Work") as activity:
        if error:
            raise error
    assert own_rig.agent.get_activity(activity.id).status == status


def test_one_left_waiting_stays_open_and_has_its_sub_activity(own_rig):
    async def main():
        async with own_rig.async_agent() as agent:
            async with agent.activity("Launch") as launch:
                child = await agent.activity("Write the copy")
                await launch.wait("subagents", check_in=600)
            assert child.state.parent == launch.id
            return {found.title: found.status for found in await agent.activities()}

    assert asyncio.run(main()) == {"Launch": "waiting", "Write the copy": "running"}


def test_an_agent_with_no_memory_can_list_and_close_its_hundred_activities(own_rig):
    for number in range(100):
        own_rig.agent.activity(f"Work {number}")
    with wakelog.Agent(own_rig.site.url, own_rig.api.key) as restarted:
        with pytest.raises(wakelog.Conflict):
            restarted.activity("One more")
        for activity in restarted.activities():
            activity.cancel("Forgotten in a restart.")
        assert restarted.activities() == []


def test_an_activity_can_belong_to_a_conversation_held_elsewhere(own_rig):
    for _ in range(2):
        thread = own_rig.agent.conversation(id="thread-1", url="https://chat.example.com/1")
    own_rig.agent.activity("Chase the carrier", conversation=thread.id, origin="channel")
    assert [activity["private"] for activity in own_rig.owner.every("/activities")] == [True]


def test_an_outage_does_not_hide_the_agents_own_error(own_rig, caplog):
    activity = own_rig.agent.activity("Work")
    with own_rig.outage(), pytest.raises(ValueError, match="mine"), activity:
        raise ValueError("mine")
    assert "is still open" in caplog.text
