from decimal import Decimal

from msgspec import Struct

from wakelog.model.events import Name


class Price(Struct, kw_only=True, forbid_unknown_fields=True):
    """Dollars for a million tokens. A `model` that ends in `*` is a prefix.

    Without `cached_usd`, cached tokens cost as much as other input.
    """

    model: Name
    input_usd: Decimal
    output_usd: Decimal
    cached_usd: Decimal | None = None
