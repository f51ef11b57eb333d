"""Prices usage on arrival: by the company's own list, else by the public one, else not at all."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Row, func, select

from wakelog.access import Caller
from wakelog.fleet.agents.staffing import require_whole_fleet
from wakelog.fleet.money.amounts import checked_amount
from wakelog.fleet.money.rates import Rates, public_rates
from wakelog.log.checks import MOST_COST, plain_cost
from wakelog.model.events import Event, Usage
from wakelog.model.pages import Page
from wakelog.model.prices import Price
from wakelog.model.problems import BadInput, Conflict, NotFound
from wakelog.query.words import fold
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.money import prices
from wakelog.storage.transaction import Transaction

MOST_PRICES = 1_000

_LISTED = """
    SELECT folded_model, input_usd, cached_usd, output_usd FROM prices
    WHERE company = ? AND (folded_model LIKE '%*' OR folded_model {among})
"""


def complete_costs(tx: Transaction, events: list[Event]) -> Iterator[Event]:
    wanting = [
        (event, usage, usage.model)
        for event in events
        if (usage := event.usage) is not None and usage.cost_usd is None and usage.model and _counted(usage)
    ]
    if not wanting:
        return
    own = own_rates(tx, {model for _, _, model in wanting})
    for event, usage, model in wanting:
        rates = own.get(model) or public_rates(model, event.at, usage.input_tokens or 0)
        # Past the most that a sender may give, the event could not be exported and imported again.
        if rates and (cost := rates.cost(usage)) <= MOST_COST:
            event.usage = replace(usage, cost_usd=plain_cost(cost))
            yield event


def own_rates(reader: Reader, models: set[str]) -> dict[str, Rates]:
    """A whole name wins over a prefix, and a longer prefix over a shorter."""
    folded = {model: fold(model) for model in models}
    listed = {name: rest for name, *rest in reader.sql_among(_LISTED, [reader.company], folded.values())}
    prefixes = sorted((name for name in listed if name.endswith("*")), key=len, reverse=True)
    found = {}
    for model, name in folded.items():
        key = name if name in listed else next((one for one in prefixes if name.startswith(one[:-1])), None)
        if key is not None:
            read, cached, written = listed[key]
            found[model] = Rates(Decimal(read), cached and Decimal(cached), Decimal(written))
    return found


def list_prices(reader: Reader, caller: Caller, *, limit: int, cursor: str | None = None) -> Page[Price]:
    caller.require_member("log")
    return page_of(reader, reader.select(prices), [prices.c.folded_model], _price, limit=limit, cursor=cursor)


def set_price(tx: Transaction, caller: Caller, price: Price) -> Price:
    """Adds it, or replaces the one for that model. Stored events keep the cost that they were given."""
    require_whole_fleet(caller, "change prices")
    price = _checked(price)
    name = fold(price.model)
    before = tx.first(tx.select(prices, prices.c.folded_model == name))
    if (
        before is None
        and tx.scalar(select(func.count()).where(prices.c.company == tx.company)) >= MOST_PRICES
    ):
        raise Conflict(f"The price list is full, with {MOST_PRICES:,} models. Use a prefix, such as gpt-*.")
    if before is None or _price(before) != price:
        tx.put(prices, folded_model=name, **msgspec.structs.asdict(price))
        tx.record("admin.price_set", caller.actor, payload=msgspec.to_builtins(price))
        tx.signal("prices")
    return price


def remove_price(tx: Transaction, caller: Caller, model: str) -> None:
    require_whole_fleet(caller, "change prices")
    if not tx.delete(prices, prices.c.folded_model == fold(model)):
        raise NotFound(f"The price list has no {model!r}.")
    tx.record("admin.price_removed", caller.actor, payload={"model": model})
    tx.signal("prices")


def _checked(price: Price) -> Price:
    model = check_label(price.model, "model").strip()
    if "*" in model[:-1]:
        raise BadInput("model can have a * only at its end.")
    cached = price.cached_usd
    return Price(
        model=model,
        input_usd=checked_amount(price.input_usd, "input_usd", free=True),
        output_usd=checked_amount(price.output_usd, "output_usd", free=True),
        cached_usd=None if cached is None else checked_amount(cached, "cached_usd", free=True),
    )


def _counted(usage: Usage) -> bool:
    return usage.input_tokens is not None or usage.output_tokens is not None


def _price(row: Row[Any]) -> Price:
    return msgspec.convert(row, Price, from_attributes=True)
