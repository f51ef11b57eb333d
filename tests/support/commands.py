"""Runs `wakelog`, in this process where that shows the same as a shell would."""

import json
import os
import pty
import select
import subprocess
import sys
from dataclasses import dataclass
from functools import partial

import pytest
from typer.testing import CliRunner

from wakelog.cli.app import app


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        assert self.status == 0, self.err
        (only,) = self.lines
        return only


@pytest.fixture
def wakelog():
    """`wakelog("search", "status:failed", key=…)`. Keywords become `WAKELOG_*` variables."""

    def run(*arguments, input=None, **variables):
        environment = {f"WAKELOG_{name.upper()}": value for name, value in variables.items()}
        result = CliRunner().invoke(
            app, list(map(str, arguments)), input, environment, catch_exceptions=False, prog_name="wakelog"
        )
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def as_(wakelog):
    """`as_(company.owner)("search")`: the command, with that key and its server."""
    return lambda api: partial(wakelog, url=api.site.url, key=api.key)


@pytest.fixture
def launch():
    """`launch(api, "tail")`: the command as a process of its own, which is ended with the test."""
    processes = []

    def start(api, *arguments, **options):
        variables = {"WAKELOG_URL": api.site.url, "WAKELOG_KEY": api.key} if api else {}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        defaults = {"env": os.environ | variables | options.pop("variables", {}), "text": True, **pipes}
        processes.append(
            subprocess.Popen([sys.executable, "-m", "wakelog", *arguments], **defaults | options)
        )
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.terminate()


@pytest.fixture
def on_a_terminal(launch):
    """What a command shows on a terminal in Tokyo that is 100 columns wide."""

    def run(api, *arguments):
        ours, theirs = pty.openpty()
        process = launch(api, *arguments, stdout=theirs, variables={"COLUMNS": "100", "TZ": "Asia/Tokyo"})
        shown = b""
        while process.poll() is None or select.select([ours], [], [], 0.05)[0]:
            shown += os.read(ours, 65536) if select.select([ours], [], [], 0.05)[0] else b""
        assert process.returncode == 0, process.stderr.read()
        os.close(ours)
        os.close(theirs)
        return shown.decode()

    return run
