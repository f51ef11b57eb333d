"""Measure Wakelog on generated events. Exits 1 if an answer is wrong or a section breaks."""

import argparse
import importlib
import pkgutil
import resource
import sys
import traceback
from contextlib import closing
from types import ModuleType

from bench import sections
from bench.harness import Bench
from bench.results import Results
from bench.workload import Workload

OPEN_FILES = 8192


def discover() -> dict[str, ModuleType]:
    """Every section by name. `import` is first because the others start from what it loaded."""
    modules = sorted((one.name for one in pkgutil.iter_modules(sections.__path__)), key="import_".__ne__)
    return {name.rstrip("_"): importlib.import_module(f"bench.sections.{name}") for name in modules}


def parse_arguments(known: dict[str, ModuleType]) -> argparse.Namespace:
    summaries = [f"  {name:<12}{(module.__doc__ or '').splitlines()[0]}" for name, module in known.items()]
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="\n".join(["sections:", *summaries]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    usual = [name for name, module in known.items() if getattr(module, "BY_DEFAULT", True)]
    parser.add_argument("sections", nargs="*", metavar="SECTION", default=usual)
    parser.add_argument("--events", type=int, default=1_000_000, help="size of the log (%(default)s)")
    parser.add_argument("--agents", type=int, default=200, help="size of the fleet (%(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="picks the events and drawn queries")
    parser.add_argument("--db", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--reuse", action="store_true", help="keep the loaded data though the source changed")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(known):
        parser.error(f"no section is named {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    return arguments


def allow_many_connections() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))


def main() -> int:
    known = discover()
    arguments = parse_arguments(known)
    allow_many_connections()
    workload = Workload.generate(arguments.events, arguments.agents, arguments.seed)
    results = Results(f"{workload}, on {arguments.db}")
    with closing(Bench(workload, results, arguments.db, reuse=arguments.reuse)) as bench:
        for name in arguments.sections:
            results.begin(name)
            try:
                known[name].run(bench)
            except Exception as error:
                traceback.print_exc()
                results.fault(f"the section broke: {error!r}")
    results.print()
    return 1 if results.faults else 0


if __name__ == "__main__":
    sys.exit(main())
