"""A trail of 100,000 entries: writing it, proving from it, and verifying its bundle."""

from bench.harness import Bench
from bench.timing import milliseconds

ENTRIES = 100_000
AUDIT = "/api/v1/audit"


def run(bench: Bench) -> None:
    results = bench.results
    events = [{**event, "sensitive": True} for event in bench.workload.fresh(ENTRIES)]
    with bench.serve(empty=True) as server, bench.scratch() as folder:
        results.add("Ingest, every event an entry", server.ingest(events), "events/s")
        entry = server.api.get(f"{AUDIT}/entries", q="is:sensitive")["items"][-1]["id"]
        for name, path in {
            "Checkpoint": "checkpoint",
            "Inclusion proof": f"entries/{entry}/proof",
            "Consistency proof": f"consistency?old_size={ENTRIES // 3}",
            "Newest 50 entries, with the view recorded": "entries",
        }.items():
            results.latency(name, server.api.time(f"{AUDIT}/{path}"))
        results.latency("The Audit trail page", server.sign_in().time("/audit"))

        bundle, key = str(folder / "bundle"), server.api.get(f"{AUDIT}/key")["key"]
        download = milliseconds(lambda: server.wakelog("export", "--format", "bundle", "--output", bundle))
        results.add("Download the bundle", download / 1000, "s")
        verify = milliseconds(lambda: server.wakelog("verify", bundle, "--key", key))
        results.add(
            "Verify the bundle", verify / 1000, "s", under=5, note=f"{ENTRIES:,} entries, from a shell"
        )
