import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


def declared():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project = settings["project"]
    groups = [*project["optional-dependencies"].values(), *settings["dependency-groups"].values()]
    return [Requirement(text) for group in [project["dependencies"], *groups] for text in group]


def pins():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def test_the_lock_pins_every_dependency_at_an_allowed_version():
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pins()}
    stale = [
        str(wanted)
        for wanted in declared()
        if (name := canonicalize_name(wanted.name)) not in versions or versions[name] not in wanted.specifier
    ]
    assert stale == [], "run scripts/lock"


def test_the_lock_names_no_address():
    assert [pin for pin in pins() if pin.url] == []
