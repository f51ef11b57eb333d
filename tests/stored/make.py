"""Stores an install as this version writes it: `python -m tests.stored.make`, once for each release."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import wakelog
from tests.support import trail
from tests.support.furnishing import furnish
from tests.support.installs import fill, seen
from tests.support.postgres import new_cluster
from tests.support.site import Site
from wakelog.operations.backup import back_up
from wakelog.storage.settings import Settings

LISTS = (
    "/agents/kept-agent/schedules",
    "/activities",
    "/approvals",
    "/budgets",
    "/conversations/kept-conversation/messages",
    "/signoffs",
    "/teams",
)


def everything(company):
    return seen(company) | {path: company.owner.every(path) for path in LISTS}


def store(folder, db):
    with closing(Site(Settings(folder / "data", db)).start()) as site:
        company = site.new_company("Acme")
        furnish(company, "kept")
        fill(company)
        (folder / "checkpoint").write_bytes(trail.fetch(company.owner, "/audit/checkpoint"))
        (folder / "bundle.jsonl").write_bytes(trail.fetch(company.owner, "/audit/bundle"))
        facts = {"seen": everything(company), "key": company.owner.key, "time": site.clock().isoformat()}
        back_up(site.settings, folder / "backup.zip")
        site.stop()
        os.environ["WAKELOG_SPOOL"] = str(folder / "spool")
        with wakelog.Agent(site.url, company.owner.key) as agent:
            facts["spooled"] = agent.log("note.spooled", note="Größe")
    (folder / "facts.json").write_text(json.dumps(facts))


def main():
    with new_cluster() as cluster:
        for backend, db in ("sqlite", None), ("postgres", cluster.new_database()):
            with tempfile.TemporaryDirectory() as name:
                store(folder := Path(name), db)
                if db:
                    dump = [cluster.programs / "pg_dump", "--no-owner", "--file", folder / "database.sql", db]
                    subprocess.run(dump, check=True)
                shutil.make_archive(
                    Path(__file__).with_name(f"{wakelog.__version__}-{backend}"), "xztar", folder
                )


if __name__ == "__main__":
    main()
