"""Runs `wakelog`, in this process where that shows the same as a shell would."""

import json
from dataclasses import dataclass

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
