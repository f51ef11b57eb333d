"""Who may report what."""

from wakelog.access import Caller
from wakelog.log.checks import category_and_verb
from wakelog.model.events import Report
from wakelog.model.problems import Forbidden

SERVER_ONLY = ("audit", "activity", "admin")
ORCHESTRATOR_ONLY = ("approval.answered", "approval.expired", "budget", "agent", "team")


def check_sender(caller: Caller, *, importing: bool) -> None:
    if caller.role == "auditor":
        raise Forbidden("An auditor changes nothing, and so cannot report events.")
    if importing and caller.kind != "service" and not caller.can("manage"):
        raise Forbidden("Importing needs a service key, or the `manage` permission.")


def check_report(caller: Caller, report: Report, *, importing: bool) -> None:
    category, _ = category_and_verb(report.type)
    if report.agent is not None and not caller.sees(report.agent):
        raise Forbidden(f"This key cannot report for the agent {report.agent!r}.")
    if importing:
        return
    if category in SERVER_ONLY:
        raise Forbidden(f"Only Wakelog itself writes {category}.* events.")
    if caller.kind == "service":
        return
    if category in ORCHESTRATOR_ONLY or report.type in ORCHESTRATOR_ONLY:
        raise Forbidden(f"Only a service key can report {report.type}.")
    if report.actor is not None and report.actor != caller.actor:
        raise Forbidden(f"This key acts as {caller.actor.kind} {caller.id!r}, and cannot name another actor.")
    if category == "lifecycle" and caller.kind == "member" and not caller.can("manage"):
        raise Forbidden("A lifecycle event changes an agent's status, which needs the `manage` permission.")
