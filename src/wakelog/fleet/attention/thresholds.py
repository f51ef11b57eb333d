"""How long, and how often, before something needs attention."""

import msgspec

from wakelog.access import Caller
from wakelog.fleet.agents.staffing import require_whole_fleet
from wakelog.model.attention import Thresholds, ThresholdsChange
from wakelog.storage.reader import Reader
from wakelog.storage.schema.alerts import thresholds
from wakelog.storage.transaction import Transaction


def get(reader: Reader, caller: Caller) -> Thresholds:
    caller.require_member()
    row = reader.first(reader.select(thresholds))
    return msgspec.convert(row, Thresholds, from_attributes=True) if row else Thresholds()


def change(tx: Transaction, caller: Caller, wanted: ThresholdsChange) -> Thresholds:
    require_whole_fleet(caller, "change the thresholds")
    before = msgspec.to_builtins(get(tx, caller))
    if (after := before | msgspec.to_builtins(wanted)) != before:
        tx.put(thresholds, **after)
        tx.record("admin.thresholds_changed", caller.actor, payload={**after, "before": before})
        tx.signal("attention")
    return Thresholds(**after)
