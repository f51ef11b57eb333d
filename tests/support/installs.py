"""An install with something in every part of its storage, and what users can see of one."""

import io
import subprocess
import sys
from types import SimpleNamespace

from tests.support import trail
from tests.support.retention import aged, sign_off
from tests.support.site import Api
from wakelog.audit.verify import verify_bundle
from wakelog.log import rollups

USAGE = {"model": "m", "input_tokens": 10, "output_tokens": 5, "cost_usd": "0.0004"}


def wakelog(*arguments):
    command = [sys.executable, "-m", "wakelog", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=90)


def fill(company):
    """Past one block of the rollups and one stored subtree, with archived, erased and purged events."""
    owner = company.owner
    owner.post("/agents", {"id": "designer", "name": "Designer", "team": "growth"})
    owner.report(*(aged(n % 40, f"hot{n}", agent="designer", usage=USAGE) for n in range(rollups.BLOCK)))
    owner.report(aged(1, "odd", note="客户退款 Größe \0 " + "x" * 40_000, payload={"amount": 480}))
    owner.report(aged(100, "old", note="walrus"), aged(1, "leak", note="hunter2"), aged(1, "junk"))
    owner.report(*trail.deployments(70))
    owner.post("/retention/run")
    sign_off(company, "erase", "hunter2 OR id:d3")
    sign_off(company, "purge", "id:junk OR id:d4")
    sign_off(company, "archive", "id:d5")
    return trail.checkpoint(company)


def at(site, company):
    """The same owner, at another server."""
    return SimpleNamespace(owner=Api(site, company.owner.key))


def seen(company):
    owner, work = company.owner, "-category:admin,audit"
    return {
        "events": owner.search(work),
        "searches": [
            owner.ids(q) for q in ("walrus", "退款", "payload.amount:>100", "hunter2", "since:3d cost:>0")
        ],
        "totals": [owner.get("/stats", q=work, by=by) for by in ("agent", "category")],
        "agents": [[agent["id"], agent["name"]] for agent in owner.every("/agents")],
        "key": owner.get("/audit/key"),
    }


def verified_against(company, earlier):
    bundle = io.BytesIO(trail.fetch(company.owner, "/audit/bundle"))
    return verify_bundle(bundle, trail.verifier_key(company), earlier)
