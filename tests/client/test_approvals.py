import asyncio
from concurrent.futures import ThreadPoolExecutor

from tests.support.site import eventually


def test_a_yes_is_filed_under_the_run_that_asked(rig):
    with rig.answering("approved"), rig.agent.task("Refund") as task, task.run() as run:
        assert rig.agent.ask("Refund order 5521 for $480?").wait().approved
    assert [(event.verb, event.task, event.run) for event in rig.logged("category:approval")] == [
        ("requested", task.id, run.id),
        ("answered", task.id, run.id),
    ]


def test_a_no_comes_with_its_reason(own_rig):
    async def main():
        async with own_rig.async_agent() as agent:
            return await agent.ask("Refund?").wait()

    with own_rig.answering("denied"):
        approval = asyncio.run(main())
    assert (approval.approved, approval.status, approval.reason) == (False, "denied", "Not this month.")


def test_no_answer_is_never_a_yes(own_rig):
    approval = own_rig.agent.ask("Refund?", expires_in=600, id="refund/5521")
    assert not approval
    assert approval.wait(0.05).status == "pending"
    own_rig.site.clock.advance(minutes=11)
    own_rig.site.sweep()
    again = own_rig.agent.get_approval("refund/5521").wait()
    assert (again.status, again.approved) == ("expired", False)


def test_the_wait_outlasts_an_outage(own_rig, caplog):
    approval = own_rig.agent.ask("Refund?")
    with ThreadPoolExecutor(1) as thread:
        with own_rig.outage():
            waited = thread.submit(approval.wait, 30)
            eventually(lambda: "The wait for an answer goes on" in caplog.text)
        with own_rig.answering("approved"):
            assert waited.result().approved


def test_the_activity_around_a_question_waits_and_is_then_finished(own_rig):
    with own_rig.agent.activity("Refund") as activity:
        approval = own_rig.agent.ask("Refund?")
        assert own_rig.agent.get_activity(activity.id).status == "waiting"
        with own_rig.answering("approved"):
            approval.wait()
    assert own_rig.agent.get_activity(activity.id).status == "done"


def test_the_activity_around_an_unanswered_question_stays_waiting(own_rig):
    with own_rig.agent.activity("Refund") as activity:
        own_rig.agent.ask("Refund?")
    assert own_rig.agent.get_activity(activity.id).status == "waiting"


def test_only_an_answer_that_nobody_waited_for_wakes_the_agent(own_rig):
    woken = []

    def handle(item):
        woken.append(item.detail.get("approval"))
        if item.kind == "approval":
            own_rig.agent.stop()

    own_rig.owner.post("/agents/designer/start")
    with own_rig.answering("approved", "approved"):
        own_rig.agent.ask("First?").wait()
        unawaited = own_rig.agent.ask("Second?")
    own_rig.agent.serve(handle)
    assert woken == [None, unawaited.id]
