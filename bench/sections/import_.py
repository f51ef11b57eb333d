"""The whole history through `wakelog import`, from starting the command to its exit."""

from bench.harness import Bench


def run(bench: Bench) -> None:
    seconds = bench.load_history()
    rate = bench.workload.count / seconds
    bench.results.add("wakelog import", rate, "events/s", at_least=15_000, note=f"{seconds:.1f} s")
