"""Any mix of updates, pauses, restarts and passing time, beside a model that counts down in minutes."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.activities import opened, started, take, update, waiting
from wakelog.model.times import system_clock

HOUR, DAY = 60, 24 * 60
LAPSES = st.sampled_from([HOUR, 1, HOUR - 1, 6 * HOUR, 2 * DAY, 7 * DAY - 1, 30 * DAY])
CHOICE = st.integers(0, 5)


class StillClock:
    """Moves only when told, so that deadlines can be met to the millisecond."""

    def __init__(self):
        self.now = system_clock()

    def __call__(self):
        return self.now


@dataclass
class Expected:
    status: str = "running"
    left: int = 7 * DAY
    """Minutes to its next reminder, cancellation or deletion."""
    reminders: int = 0
    reminder_in_inbox: bool = False
    refreshes_in_inbox: int = 0
    refresh_pending: bool = False

    @property
    def open(self):
        return self.status in ("running", "waiting")

    def become(self, status, left):
        self.__init__(status, left)

    def pass_time(self, minutes, paused):
        next_is_reminder = self.status == "waiting" and self.reminders < 5
        if next_is_reminder or not self.open or not paused:
            self.left -= minutes
        if self.left > 0 or (paused and self.open):
            return
        if next_is_reminder:
            self.reminders, self.left, self.reminder_in_inbox = self.reminders + 1, HOUR, True
        else:
            self.become("cancelled" if self.open else "deleted", 30 * DAY)


class Activities(RuleBasedStateMachine):
    def __init__(self, site, seen):
        super().__init__()
        self.site, self.seen, self.company = site, seen, site.new_company()
        self.agent, self.owner = started(self.company), self.company.owner
        self.expected, self.paused, self.refreshed = {}, False, {}

    @initialize()
    def begin_with_one_running_and_one_waiting(self):
        self.open()
        self.open()
        self.wait(1, HOUR)

    @precondition(lambda self: len(self.expected) < 6)
    @rule()
    def open(self):
        self.expected[opened(self.agent)] = Expected()

    @rule(choice=CHOICE, minutes=st.sampled_from([HOUR, 1, 2 * DAY]))
    def wait(self, choice, minutes):
        if one := self._update(choice, **waiting(self.site, minutes=minutes)):
            one.become("waiting", minutes)

    @rule(choice=CHOICE)
    def note(self, choice):
        if (one := self._update(choice, note="Progress.")) and one.status == "running":
            one.become("running", 7 * DAY)
        elif one:
            one.become("waiting", one.left if one.left > 0 and not one.reminders else 2 * DAY)

    @rule(choice=CHOICE, status=st.sampled_from(["running", "done", "failed"]))
    def resume_or_finish(self, choice, status):
        if one := self._update(choice, status=status, summary=None if status == "running" else "Over."):
            one.become(status, 7 * DAY if status == "running" else 30 * DAY)

    @rule(choice=CHOICE)
    def refresh(self, choice):
        id, one = self._choose(choice)
        status = self.owner.request("POST", f"/activities/{id}/refresh").status_code
        if not one.open or self.paused:
            assert status == (404 if one.status == "deleted" else 409)
        elif self.refreshed.get(id) == self.site.clock():
            assert status == 429
        else:
            assert status == 200
            self.refreshed[id], one.refresh_pending = self.site.clock(), True
            one.refreshes_in_inbox += 1

    @rule()
    def pause_or_resume(self):
        self.owner.post(f"/agents/designer/{'unpause' if self.paused else 'pause'}")
        self.paused = not self.paused
        self.time_passes(0)

    @rule(minutes=LAPSES)
    def time_passes(self, minutes):
        self.site.clock.now += timedelta(minutes=minutes)
        self._settle(minutes)

    @rule(hours=st.integers(4, 6))
    def hours_pass_one_by_one(self, hours):
        for _ in range(hours):
            self.time_passes(HOUR)

    @precondition(lambda self: not getattr(self, "restarted", False))
    @rule(minutes=LAPSES)
    def server_is_down(self, minutes):
        self.restarted = True
        self.site.stop()
        self.site.clock.now += timedelta(minutes=minutes)
        self.site.start()
        self._settle(minutes)
        self.seen["restart"] += 1

    @rule()
    def agent_reads_its_inbox(self):
        waiting_for_it = Counter()
        for id, one in () if self.paused else self.expected.items():
            waiting_for_it["reminder", id], waiting_for_it["refresh", id] = (
                one.reminder_in_inbox,
                one.refreshes_in_inbox,
            )
            one.reminder_in_inbox, one.refreshes_in_inbox = False, 0
        assert Counter((item["kind"], item["activity"]) for item in take(self.agent)) == +waiting_for_it

    @invariant()
    def the_server_agrees(self):
        found = self.owner.every("/activities")
        assert {one["id"]: (one["status"], one["reminders"], one["refresh_pending"]) for one in found} == {
            id: (one.status, one.reminders, one.refresh_pending)
            for id, one in self.expected.items()
            if one.status != "deleted"
        }
        self.seen.update(one["summary"] for one in found)
        self.seen.update(one.status for one in self.expected.values())

    def _settle(self, minutes):
        self.site.sweep()
        for one in self.expected.values():
            one.pass_time(minutes, self.paused)

    def _choose(self, choice):
        return list(self.expected.items())[choice % len(self.expected)]

    def _update(self, choice, **fields):
        """What is expected of the activity, if it took the update."""
        id, one = self._choose(choice)
        if one.open:
            update(self.agent, id, **fields)
            return one
        self.agent.refused(
            404 if one.status == "deleted" else 409, "POST", f"/activities/{id}/updates", fields
        )
        return None


def test_activities_follow_the_rules_whatever_happens_in_whatever_order(new_site):
    site, seen = new_site(), Counter()
    site.stop()
    site.clock = StillClock()
    site.start()
    quick = settings(
        max_examples=8,
        stateful_step_count=30,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Activities(site, seen), settings=quick)
    ends = {"Abandoned: no one was answering", "Cancelled: no changes for seven days", "deleted", "restart"}
    assert ends <= set(seen), "The examples no longer reach every end."
