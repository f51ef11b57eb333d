"""An `interrupt` as questions for people, and their verdicts as the value that it resumes with."""

from collections.abc import Collection, Iterator
from typing import Any

from langgraph.types import Command, Interrupt

from wakelog.integrations.bridge import Question, Verdict


def questions(interrupts: Collection[Interrupt[Any]], graph: str | None) -> list[Question]:
    """None at all if one of them asks for anything but a yes or a no: that is for the caller to answer."""
    asked: list[Question] = []
    for interrupt in interrupts:
        if calls := _tool_calls(interrupt.value):
            asked += (Question.about_tool(call["name"], call.get("args")) for call in calls)
        elif interrupt.response_schema in (None, bool, {"type": "boolean"}):
            asked.append(Question(f"Allow {graph or 'the agent'} to go on?", interrupt.value))
        else:
            return []
    return asked


def resumption(interrupts: Collection[Interrupt[Any]], verdicts: list[Verdict]) -> Command[Any]:
    remaining = iter(verdicts)
    return Command(resume={interrupt.id: _answer(interrupt.value, remaining) for interrupt in interrupts})


def _answer(value: Any, verdicts: Iterator[Verdict]) -> Any:
    if not (calls := _tool_calls(value)):
        return next(verdicts).approved
    decisions = [_decision(next(verdicts)) for _ in calls]
    return {"decisions": decisions} if "action_requests" in value else decisions[0]


def _decision(verdict: Verdict) -> dict[str, str]:
    return {"type": "approve"} if verdict.approved else {"type": "reject", "message": verdict.explanation}


def _tool_calls(value: Any) -> list[dict[str, Any]]:
    """The two shapes that LangChain's `HumanInTheLoopMiddleware` pauses with."""
    if not isinstance(value, dict):
        return []
    return [value] if value.get("type") == "tool_approval" else value.get("action_requests", [])
