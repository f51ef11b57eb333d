"""Changes for `company.write`. They live here because the writer must be able to import them."""

from wakelog.log.batches import append_reported
from wakelog.model.events import Report
from wakelog.model.problems import Conflict


def report_then_refuse(tx, caller, ids):
    append_reported(tx, caller, [Report(type="a.b", id=id) for id in ids])
    raise Conflict("Nothing of this may stay.")
