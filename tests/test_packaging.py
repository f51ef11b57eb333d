"""The wheel, away from the checkout, and the files that deploy it."""

import json
import re
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx
import pytest
from typer.main import get_command

from tests.support.postgres import free_port
from tests.support.retention import aged
from wakelog.cli.app import app

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel):
    """A new environment's programs. It borrows this one's libraries, but not its link to the checkout."""
    venv.create(folder := wheel.parent / "environment", symlinks=True)
    python = folder / "bin" / "python"
    run(sys.executable, "-m", "uv", "pip", "install", "--offline", "--no-deps", "--python", python, wheel)
    (libraries,) = folder.glob("lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import wakelog; print(wakelog.__file__)", env={}, cwd=folder).startswith(
        str(folder)
    )
    return folder / "bin"


def test_the_wheel_holds_every_file_of_the_package(wheel):
    files = (path for path in (ROOT / "src" / "wakelog").rglob("*") if path.is_file())
    source = {str(path.relative_to(ROOT / "src")) for path in files if "__pycache__" not in path.parts}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == source


def test_the_installed_wheel_migrates_and_serves_pages(installed, new_database, tmp_path):
    port, db, wakelog = free_port(), new_database(), installed / "wakelog"
    url = f"http://127.0.0.1:{port}"
    away = {"cwd": tmp_path, "env": {"WAKELOG_PORT": str(port)} | ({"WAKELOG_DB": db} if db else {})}
    key = json.loads(run(wakelog, "init", "--company", "Acme", "--owner", "olivia@example.com", **away))[
        "key"
    ]
    link = re.search(r"/sign-in/link\S+", run(wakelog, "login-link", "olivia@example.com", **away))[0]
    with (
        subprocess.Popen([wakelog, "serve"], stdout=subprocess.PIPE, text=True, **away) as server,
        httpx.Client(base_url=url, follow_redirects=True, trust_env=False, timeout=30) as browser,
    ):
        try:
            assert url in server.stdout.readline()
            event, headers = aged(0, note="From the wheel"), {"Authorization": f"Bearer {key}"}
            assert browser.post("/api/v1/events", json=event, headers=headers).json()["accepted"] == 1
            home = browser.get(link).raise_for_status().text
            addresses = set(re.findall(r'(?:href|src)="(/[^"#]*)', home))
            assert len([address for address in addresses if address.startswith("/static/")]) > 1
            assert [address for address in addresses if not browser.get(address).is_success] == []
            assert "From the wheel" in browser.get("/activity").text
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.mark.parametrize("name", ["Dockerfile", "compose.yaml", "wakelog.service"])
def test_a_deployment_file_sets_only_variables_that_the_server_reads(name):
    read = {option.envvar for option in get_command(app).commands["serve"].params}
    variables = set(re.findall(r"WAKELOG_\w+", (ROOT / "packaging" / name).read_text()))
    assert variables
    assert variables <= read
