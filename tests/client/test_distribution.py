"""The slim `wakelog-client` wheel."""

import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import wakelog

ROOT = Path(__file__).parents[2]
SLIM = ROOT / "packaging" / "wakelog-client"

USE = """
import pkgutil, sys
import wakelog, wakelog.client, wakelog.model, wakelog.integrations.bridge
for package in (wakelog.client, wakelog.model):
    for module in pkgutil.iter_modules(package.__path__):
        __import__(f"{package.__name__}.{module.name}")
assert wakelog.__file__.startswith(sys.argv[1])
with wakelog.Agent(sys.argv[2], sys.argv[3]) as agent:
    agent.log("deployment.completed", note="From the slim client")
"""


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def closure(requirements):
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            yield distribution
            yield from closure(distribution.requires or [])


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the wheel and what it depends on, and nothing else."""
    folder = tmp_path_factory.mktemp("slim")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=SLIM, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    for distribution in closure(metadata.Distribution.at(next(folder.glob("*.dist-info"))).requires):
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (folder / top).exists():
                (folder / top).symlink_to(distribution.locate_file(top))
    return folder


def test_it_holds_the_client_and_no_server(installed):
    assert {path.name for path in (installed / "wakelog").iterdir()} == {
        *("__init__.py", "py.typed", "client", "integrations", "model")
    }
    assert not (installed / "sqlalchemy").exists()


def test_it_reports_with_only_its_own_dependencies(installed, own_site):
    designer = own_site.new_company().agent()
    command = [sys.executable, "-S", "-B", "-E", "-c", USE, installed, own_site.url, designer.key]
    subprocess.run(command, cwd=installed, check=True)
    assert [event["note"] for event in designer.search("category:deployment")] == ["From the slim client"]


def test_it_asks_for_the_same_versions_as_the_server():
    full, slim = project(ROOT), project(SLIM)
    assert set(slim["dependencies"]) < set(full["dependencies"])
    assert slim["optional-dependencies"].items() < full["optional-dependencies"].items()
    assert full["version"] == wakelog.__version__


def test_importing_wakelog_loads_nothing_heavy():
    code = "import sys, wakelog; print(*{'httpx', 'asyncio', 're2', 'sqlalchemy', 'ssl'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "\n"
