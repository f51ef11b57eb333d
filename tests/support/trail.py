"""An auditor's view of a company's trail."""

import io
import json

from wakelog.audit.checkpoints import VerifierKey
from wakelog.audit.verify import verify_bundle


def deployments(count, prefix="d"):
    return [
        {"id": f"{prefix}{n}", "type": "deployment.completed", "note": f"Release {n}"} for n in range(count)
    ]


def fetch(api, path, **params):
    response = api.request("GET", path, **params)
    assert response.status_code == 200, response.text
    return response.content


def verifier_key(company):
    return VerifierKey.read(company.owner.get("/audit/key")["key"])


def checkpoint(company):
    return verifier_key(company).open(fetch(company.owner, "/audit/checkpoint").decode())


def bundle(company):
    """It moves the clock past the wait between exports."""
    company.site.clock.advance(seconds=61)
    return fetch(company.owner, "/audit/bundle")


def verified(company, earlier=None):
    """Raises the first fault of a new bundle."""
    return verify_bundle(io.BytesIO(bundle(company)), verifier_key(company), earlier)


def lines_of(content):
    return [json.loads(line) for line in content.splitlines()]


def run_sql(tx, statement, *parameters):
    """For `company.write`: what someone with the database's password can do. The last `?` is the company."""
    tx.sql(statement, (*parameters, tx.company))
