"""Old events, sign-offs, and a look at what is on disk."""

from datetime import timedelta

from wakelog.log import rollups, rows
from wakelog.model.times import system_clock, timestamp
from wakelog.storage.archive import catalog


def aged(days, id=None, type="task.completed", **fields):
    """An event from that many days ago."""
    event = {"type": type, "time": timestamp(system_clock() - timedelta(days=days)), **fields}
    return event | ({"id": id} if id else {})


def sign_off(company, action, q="", **fields):
    request = company.owner.post("/signoffs", {"action": action, "q": q, "reason": "A test.", **fields})
    return company.owner.post(f"/signoffs/{request['id']}/approve")


def archive_paths(company):
    """Of the live files, newest first."""
    return [company.site.settings.data / "archive" / file.name for file in company.read(catalog.live_files)]


def files_holding(folder, word):
    """The files whose bytes hold the word, in any case, and the Parquet files whose rows do."""
    import duckdb

    def content(path):
        if path.suffix != ".parquet":
            return path.read_bytes()
        with duckdb.connect() as database:
            return str(
                database.execute("SELECT t::TEXT FROM read_parquet(?) t", [str(path)]).fetchall()
            ).encode()

    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if word.lower().encode() in content(path).lower()]


def skip_to_seq(tx, seq):
    rollups.advance(tx, rows.last_seq(tx), seq)
    tx.sql("UPDATE companies SET last_seq = ? WHERE company = ?", (seq, tx.company))
