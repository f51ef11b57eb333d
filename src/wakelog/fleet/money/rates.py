"""What tokens cost, and the public prices that `genai-prices` ships with."""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from wakelog.model.events import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, TieredPrices

_FREE = Decimal(0)
_WITH_PROVIDER = re.compile(r"([^:/]+)[:/](.+)").fullmatch


class Rates(NamedTuple):
    """Dollars for a million tokens, and for a thousand requests."""

    input: Decimal
    cached: Decimal | None
    output: Decimal
    requests: Decimal = _FREE

    def cost(self, usage: Usage) -> Decimal:
        cached = 0 if self.cached is None else usage.cached_tokens or 0
        read = self.input * ((usage.input_tokens or 0) - cached) + (self.cached or _FREE) * cached
        return (read + self.output * (usage.output_tokens or 0) + self.requests * 1000).scaleb(-6)


def public_rates(name: str, at: datetime, input_tokens: int) -> Rates | None:
    """The library's own sum takes ten times as long, which ingest cannot spare."""
    if (model := _public_model(name)) is None:
        return None
    listed = vars(model.get_prices(at))
    keys = ("input_mtok", "cache_read_mtok", "output_mtok", "requests_kcount")
    read, cached, written, requests = (_in_tier(listed.get(key), input_tokens) for key in keys)
    # A model with no prices is free. One that is sold by the hour or the page cannot be priced by tokens.
    if listed and read is None and written is None:
        return None
    return Rates(read or _FREE, cached, written or _FREE, requests or _FREE)


def _in_tier(price: "Decimal | TieredPrices | None", input_tokens: int) -> Decimal | None:
    if price is None or isinstance(price, Decimal):
        return price
    return next((tier.price for tier in reversed(price.tiers) if input_tokens > tier.start), price.base)


@lru_cache(maxsize=4096)
def _public_model(name: str) -> "ModelInfo | None":
    # Not `calc_price`, whose lookup remembers every unknown name for good.
    from genai_prices.data_snapshot import find_provider_by_id, get_snapshot

    providers, name = get_snapshot().providers, name.lower()
    parts = _WITH_PROVIDER(name)
    named = find_provider_by_id(providers, parts[1]) if parts else None
    if parts and named and (model := named.find_model(parts[2], all_providers=providers)):
        return model
    maker = next((one for one in providers if one.model_match and one.model_match.is_match(name)), None)
    return maker.find_model(name, all_providers=providers) if maker else None
