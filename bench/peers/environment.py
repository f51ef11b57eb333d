"""A peer's own virtual environment, kept between runs."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from bench.results import say
from bench.workload import WORK

PROGRAMS = Path(__file__).parent / "programs"


def command_for(program: str, requirements: Sequence[str]) -> list[str]:
    """How to run programs/PROGRAM.py with its requirements, which are installed on first use."""
    folder = WORK / "peers" / program
    python, stamp = str(folder / "bin" / "python"), folder / "requirements.txt"
    if not stamp.exists() or stamp.read_text().splitlines() != list(requirements):
        say(f"   installing {requirements[0]} ...")
        uv = [sys.executable, "-m", "uv", "--quiet", "--no-config"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, str(folder)], check=True)
        subprocess.run([*uv, "pip", "install", "--python", python, *requirements], check=True)
        stamp.write_text("\n".join(requirements))
    return [python, "-I", str(PROGRAMS / f"{program}.py")]


def variables(home: Path, **settings: str) -> dict[str, str]:
    """Nothing of the user's own reaches a peer, so it cannot find a real account or database."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "TZ": "UTC", "DO_NOT_TRACK": "1"} | settings
