"""The events of a trace's runs. Each span is marked as it is accounted for, so that it counts once."""

from typing import Any

from xxhash import xxh3_64_hexdigest

from wakelog.access import Caller
from wakelog.client.values import given
from wakelog.intake.otlp.runs import Run
from wakelog.intake.otlp.spans import Span
from wakelog.intake.otlp.usage import Till, added
from wakelog.intake.reporting import tool_summary
from wakelog.model.events import Actor, Report, Usage
from wakelog.model.times import from_millis


def sender_of(caller: Caller) -> str:
    """Services share their traces. No other key can add to, or see into, another's."""
    return "service" if caller.kind == "service" else caller.reporter


class Narrator:
    def __init__(self, caller: Caller, trace: str, till: Till, teams: dict[str, str | None]) -> None:
        self.reports: list[Report] = []
        self._caller, self._trace, self._till, self._teams = caller, trace, till, teams

    def tell(self, run: Run) -> None:
        """All that has not been told of it yet. Its parent must have been told."""
        span = run.span
        # A run that was given up for killed, and has ended after all, keeps its id.
        earlier = next(filter(None, (part.recorded_in for part in (*run.models, *run.tools))), "")
        is_new = not span.recorded_in
        span.recorded_in = span.recorded_in or (not run.killed and earlier) or f"{self._trace}-{span.id}"
        if run.parent and run.parent.span.recorded_in and not span.delegated:
            self._delegation(run, run.parent.span)
        if is_new:
            if span.recorded_in != earlier:
                self._add("run.started", span, span.start, payload=self._description(run))
            self._ending(run)
        elif not span.recorded_whole and (late := [one for one in run.models if not one.recorded_in]):
            self._usage(span, late[0], self._till.by_model(late))
        for part in (*run.models, *run.tools, *run.steps):
            part.recorded_in = part.recorded_in or span.recorded_in

    def tell_lone_call(self, call: Span) -> None:
        """A model call outside any run still costs money, if it is known whose it is."""
        if call.agent or self._caller.kind == "agent":
            owner = Span(call.id, "", call.start, call.end, name=call.agent)
            self._usage(owner, call, self._till.by_model([call]))
        call.recorded_in = f"{self._trace}-{call.id}"

    def _ending(self, run: Run) -> None:
        span = run.span
        span.recorded_whole = span.tokens is not None and not run.all_model_calls()
        calls = [span] if span.recorded_whole else [one for one in run.models if not one.recorded_in]
        usages = self._till.by_model(calls)
        # One cost cannot stand for priced and unpriced calls together.
        together = [usage for usage in usages if usage.cost_usd is not None] or usages
        tools = [
            given(tool=tool.name, ms=_milliseconds(tool), failed=tool.failed or None)
            for tool in run.ran()
            if not tool.recorded_in
        ]
        payload = self._description(run) | tool_summary(tools)
        payload |= given(
            duration_ms=_milliseconds(span),
            model_calls=len(run.models),
            failed_model_calls=sum(model.failed for model in run.models) or None,
            models=together if len(together) > 1 else None,
            error=span.error or None,
            waiting_for="approval" if run.paused and not span.failed and not run.killed else None,
        )
        self._add(
            "run.killed" if run.killed else "run.ended",
            span,
            span.end,
            status=None if run.killed else "failed" if span.failed else "completed",
            usage=added(together) if together else None,
            payload=payload,
        )
        self._usage(span, span, usages[len(together) :])

    def _usage(self, span: Span, first: Span, usages: list[Usage]) -> None:
        for number, usage in enumerate(usages):
            about = {"trace_id": self._trace}
            self._add("run.usage", span, first.end, f"{first.id} {number}", usage=usage, payload=about)

    def _delegation(self, run: Run, giver: Span) -> None:
        taker = run.span
        taker.delegated = True
        from_team, to_team = self._teams.get(giver.name), self._teams.get(taker.name)
        crosses = bool(from_team and to_team and from_team != to_team)
        payload = {"from": giver.name} | given(
            to=taker.name,
            to_team=to_team if crosses else None,
            child_run=taker.recorded_in,
            handoff=taker.handed_by == giver.name or None,
        )
        type = "delegation.cross_team" if crosses else "delegation.intra_team"
        self._add(type, giver, taker.start, taker.id, payload=payload)

    def _description(self, run: Run) -> dict[str, Any]:
        parent = run.parent and run.parent.span.recorded_in
        return given(name=run.span.name, parent_run=parent or None, trace_id=self._trace)

    def _add(self, type: str, span: Span, microseconds: int, about: str = "", **fields: Any) -> None:
        caller, millis = self._caller, microseconds // 1000
        # The same for a trace that is sent again, however much later. Time leads, to keep inserts together.
        what = "delegation" if type.startswith("delegation") else type
        digest = xxh3_64_hexdigest(f"{sender_of(caller)} {self._trace} {span.id} {what} {about}".encode())
        report = Report(
            id=f"{millis:012x}-{digest}",
            type=type,
            time=from_millis(millis),
            agent=caller.id if caller.kind == "agent" else span.name,
            actor=Actor("agent", span.name) if caller.kind == "service" else None,
            run=span.recorded_in or None,
            **fields,
        )
        self.reports.append(report)


def _milliseconds(span: Span) -> int:
    return round((span.end - span.start) / 1000)
