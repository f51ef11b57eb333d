"""Adds up a run's model calls. Each is priced by itself, because rates depend on the size of a request."""

from collections import defaultdict
from decimal import Decimal

from wakelog.fleet.money.prices import own_rates
from wakelog.fleet.money.rates import public_rates
from wakelog.intake.otlp.spans import Span
from wakelog.log.checks import MOST_COST
from wakelog.model.events import Usage
from wakelog.model.times import from_millis
from wakelog.storage.reader import Reader


class Till:
    def __init__(self, reader: Reader, models: set[str]) -> None:
        self._own = own_rates(reader, models - {""})

    def by_model(self, calls: list[Span]) -> list[Usage]:
        """One for each model, with its unpriced calls apart. The priced come first."""
        groups: defaultdict[tuple[bool, str], list[Usage]] = defaultdict(list)
        for usage in filter(None, map(self._priced, calls)):
            groups[usage.cost_usd is None, usage.model or ""].append(usage)
        return [added(groups[key]) for key in sorted(groups)]

    def _priced(self, call: Span) -> Usage | None:
        if (tokens := call.tokens) is None:
            return None
        counts = Usage(input_tokens=tokens.input, cached_tokens=tokens.cached, output_tokens=tokens.output)
        at = from_millis(call.end // 1000)
        rates = call.model and (self._own.get(call.model) or public_rates(call.model, at, tokens.input))
        stated = None if tokens.cost is None else Decimal(str(tokens.cost))
        return Usage(
            model=call.model or None,
            input_tokens=tokens.input,
            cached_tokens=tokens.cached,
            output_tokens=tokens.output,
            cost_usd=rates.cost(counts) if rates else stated,
        )


def added(parts: list[Usage]) -> Usage:
    """It names a model only if all the parts do so alike."""
    models = {part.model for part in parts}
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    cost = sum(costs, Decimal())
    return Usage(
        model=models.pop() if len(models) == 1 else None,
        input_tokens=sum(part.input_tokens or 0 for part in parts),
        cached_tokens=sum(part.cached_tokens or 0 for part in parts) or None,
        output_tokens=sum(part.output_tokens or 0 for part in parts),
        cost_usd=cost if len(costs) == len(parts) and cost <= MOST_COST else None,
    )
