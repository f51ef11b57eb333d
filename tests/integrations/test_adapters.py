"""What holds for every adapter, with the real library against a real server."""

import re
from functools import partial

import pytest

import wakelog
from tests.integrations.frameworks import PLAYERS, PROMPT, Call, Script
from wakelog.client.inbox import LEASE_SECONDS
from wakelog.model.events import encode

ORDER = {"order": "Zanzibar-5521"}
streaming_or_not = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


@pytest.fixture(params=PLAYERS, ids=lambda player: player.__name__.removeprefix("play_"))
def play(request, own_rig):
    return partial(request.param, agent=own_rig.agent)


def everything(rig):
    return encode(rig.logged("")).decode()


def test_a_run_is_reported_with_its_usage_and_tools_and_none_of_its_words(own_rig, play):
    with own_rig.agent.task("Help a customer") as task:
        assert play(Script([Call("look_up", ORDER), "Marzipan"])) == "Marzipan"
    started, first, second, ended = events = own_rig.logged("category:run")
    assert (started.verb, started.payload["name"], ended.status) == ("started", "support", "completed")
    assert {(event.task, event.run) for event in events} == {(task.id, started.run)}
    for usage in (first.usage, second.usage):
        assert (usage.model, usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (
            "scripted",
            100,
            40,
            10,
        )
    assert [call["tool"] for call in ended.payload["tool_calls"]] == ["look_up"]
    assert not re.search("Quillfeather|Zanzibar|Marzipan", everything(own_rig))


@streaming_or_not
def test_an_error_comes_out_unchanged_and_is_stored_without_what_it_quotes(own_rig, play, streamed):
    error = RuntimeError(f"Overloaded by {PROMPT} and Zanzibar-5521")
    with pytest.raises(RuntimeError) as raised, own_rig.agent.task("Help a customer"):
        play(Script([Call("look_up", ORDER), error]), streamed=streamed)
    assert raised.value is error
    assert [(event.type, event.payload["error"]) for event in own_rig.logged("status:failed")] == [
        (type, "RuntimeError: Overloaded by [withheld] and [withheld]")
        for type in ("run.ended", "task.failed")
    ]


def test_a_sub_agent_is_a_delegation_and_its_tokens_count_once(own_rig, play):
    play(Script([Call("research", {"input": "Where is it?"}), "Lost."]))
    parent, child = own_rig.logged("type:run.started")
    [delegation] = own_rig.logged("category:delegation")
    assert delegation.run == child.payload["parent_run"] == parent.run
    assert delegation.payload == {"from": "support", "to": "researcher", "child_run": child.run}
    totals = own_rig.client.stats("category:run", by="run")
    assert {total.key: total.tokens for total in totals} == {parent.run: 220, child.run: 110}


@streaming_or_not
def test_a_paused_call_is_made_after_a_yes_and_not_after_a_no(own_rig, play, streamed):
    script = Script([Call("refund", ORDER), Call("refund", {"order": "Second"}), "Done."])
    with own_rig.answering("approved", "denied") as seen:
        assert play(script, streamed=streamed) == "Done."
    assert script.refunds == ["Zanzibar-5521"]
    assert "Not this month." in script.shown[-1]
    assert seen[0]["title"] == "Allow a call of refund?"
    [ended] = own_rig.logged("type:run.ended")
    assert ended.status == "completed"
    assert {event.run for event in own_rig.logged("category:approval,run")} == {ended.run}
    assert "Zanzibar" not in everything(own_rig)


def test_the_approver_sees_arguments_if_that_is_asked_for(own_rig, play):
    with own_rig.answering("approved") as seen:
        play(Script([Call("refund", ORDER), "Done."]), show_arguments=True)
    assert seen[0]["detail"] == '{"order":"Zanzibar-5521"}'


def test_an_outage_breaks_no_run_and_approves_nothing(own_rig, play):
    script = Script([Call("refund", ORDER), Call("open_activity", {"title": "Chase it"}), "Sorry."])
    with own_rig.outage():
        assert play(script) == "Sorry."
    assert script.refunds == []
    assert [event.status for event in own_rig.logged("type:run.ended")] == ["completed"]


def test_the_model_can_open_update_list_and_close_an_activity(own_rig, play):
    def about_it(tool, **arguments):
        return lambda shown: Call(
            tool, {"id": re.search(r"Opened the activity (\S+?)\.", shown)[1], **arguments}
        )

    script = Script(
        [
            Call("open_activity", {"title": "Chase the carrier"}),
            about_it("update_activity", note="Too far off.", waiting_for="reply", check_in_minutes=9999),
            about_it("update_activity", note="Wrote to them.", waiting_for="reply", check_in_minutes=30),
            Call("list_activities", {}),
            about_it("close_activity", outcome="done", summary="They paid."),
            "Done.",
        ]
    )
    play(script)
    assert "Not done" in script.shown[2]
    assert "(waiting): Chase the carrier" in script.shown[4]
    [activity] = own_rig.owner.every("/activities")
    assert (activity["status"], activity["summary"]) == ("done", "They paid.")


def test_a_reminder_is_in_the_next_turn_and_triggers_are_left_alone(own_rig, play):
    def time_passes(shown):
        own_rig.site.clock.advance(minutes=11)
        own_rig.site.sweep()
        return Call("look_up", ORDER)

    own_rig.owner.post("/agents/designer/start")
    activity = own_rig.agent.activity("Chase the carrier")
    activity.wait("reply", check_in=600)
    script = Script([time_passes, Call("look_up", ORDER), "Done."])
    play(script)
    assert [activity.id in shown for shown in script.shown] == [False, True, True]
    own_rig.site.clock.advance(seconds=LEASE_SECONDS + 1)
    assert [item["trigger"] for item in own_rig.api.get("/inbox")["items"]] == ["initial"]


@streaming_or_not
def test_a_held_agent_never_reaches_its_model(own_rig, play, streamed):
    own_rig.owner.post("/agents/designer/start")
    own_rig.owner.post("/agents/designer/pause")
    script = Script(["Hello."])
    with pytest.raises(wakelog.Held):
        play(script, streamed=streamed)
    assert (script.shown, own_rig.logged("category:run")) == ([], [])


def test_the_activity_tools_can_be_left_out(play):
    script = Script(["Hello."])
    play(script, activities=False)
    assert script.tools == ["look_up", "refund", "research"]
