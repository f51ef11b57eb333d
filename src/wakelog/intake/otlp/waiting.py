"""How long a finished run waits for more spans. An event cannot be changed, and spans come in any order."""

from bisect import bisect_left
from itertools import pairwise

from wakelog.intake.otlp.runs import Run, Shape
from wakelog.intake.otlp.spans import Span

IN_DOUBT_MS = 3_000
WITH_A_GAP_MS = 30_000


def ready_at(first: Run, shape: Shape, *, in_order: bool) -> int | None:
    """When to record a run and all that it led to, or None while the run above it has yet to end."""
    family = list(first.family())
    if first.under_tool and not first.top.entry:
        return None
    latest = max(span.received for run in family for span in (run.span, *run.models, *run.tools))
    if any(_has_gap(run) or shape.has_stray_within(run) for run in family):
        return latest + WITH_A_GAP_MS
    if not first.top.entry:
        return latest + (WITH_A_GAP_MS if shape.loose else IN_DOUBT_MS)
    return latest if in_order and not any(map(_in_doubt, family)) else latest + IN_DOUBT_MS


def _has_gap(run: Run) -> bool:
    """Whether the spans that have come tell of others that have not."""
    span, models = run.span, run.models
    handed_on = sum(1 for child in run.children if child.span.handed_by)
    if handed_on != len(run.handoffs) and not span.failed:
        return True
    if span.handed_by and (run.parent is None or run.parent.span.name != span.handed_by):
        return True
    if span.tokens and models and span.tokens.total > _spent(run):
        return True
    if not models:
        has_some = run.tools or run.steps or run.children
        return span.has_parts and bool((span.tokens and span.tokens.total) or not (has_some or span.failed))
    begins_with_tool = run.tools and run.tools[0].start <= models[0].start
    if models[0].follows_tool and not span.handed_by and not begins_with_tool:
        return True
    return any(called < model.asks for model, called in _turns(run)[:-1])


def _turns(run: Run) -> list[tuple[Span, int]]:
    """Each model call, and how many tool calls and handoffs began before the next."""
    steps = sorted(step.start for step in (*run.tools, *run.handoffs))
    marks = [*(bisect_left(steps, model.start) for model in run.models), len(steps)]
    return [(model, end - start) for model, (start, end) in zip(run.models, pairwise(marks), strict=True)]


def _spent(run: Run) -> int:
    """A declared total may or may not include delegates."""
    assert run.span.tokens is not None
    own = sum(model.tokens.total for model in run.models if model.tokens)
    if own >= run.span.tokens.total:
        return own
    everyone = sum(model.tokens.total for model in run.all_model_calls() if model.tokens)
    return everyone if everyone == run.span.tokens.total else own


def _in_doubt(run: Run) -> bool:
    """Whether it begins or ends as few whole runs do."""
    span, models, tools = run.span, run.models, run.tools
    if not models:
        return True
    if tools and tools[0].start < models[0].start and tools[0].parent != span.id and not span.resumed:
        return True
    if span.failed and not any(part.failed for part in (*models, *tools)):
        return True
    if span.tokens:
        return False
    turns = _turns(run)
    if any(model.asks for model in models) and any(called != model.asks for model, called in turns):
        return True
    return turns[-1][1] > 0 and not (run.paused or run.handoffs or span.failed)
