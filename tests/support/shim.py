"""A disk that fills or fails, and a kill at a chosen system call, for processes that a test starts."""

import ctypes
import mmap
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

FAULTS = {"full": 1, "writes": 2, "syncs": 3}


class Control(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("fault", "percent", "failed", "group")),
        *((name, ctypes.c_int64 * 2) for name in ("calls", "fatal")),
    )


class Shim:
    """It acts on a process that has `environment`, and on files under `folder`."""

    def __init__(self, library, folder, control):
        self.folder = folder
        folder.mkdir()
        control.write_bytes(bytes(Control()))
        with control.open("r+b") as file:
            self.control = Control.from_buffer(mmap.mmap(file.fileno(), 0))
        self._variables = {"LD_PRELOAD": library, "SHIM_FOLDER": folder.resolve(), "SHIM_CONTROL": control}

    @property
    def environment(self):
        return os.environ | self._variables

    @contextmanager
    def failing(self, fault, percent=100):
        self.control.failed, self.control.percent, self.control.fault = 0, percent, FAULTS[fault]
        yield
        self.control.fault = 0
        assert self.control.failed, "No call met the fault."

    def count(self, process, fatal=(0, 0)):
        """Count its group's writes, and its syncs, removals and sends. It dies if either reaches `fatal`."""
        self.control.calls[:], self.control.fatal[:], self.control.group = (0, 0), fatal, process.pid

    def stop_counting(self):
        self.control.group = 0
        return tuple(self.control.calls)


@pytest.fixture(scope="session")
def shim_library(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("Disk faults and kills need Linux and a C compiler (`apt install gcc libc6-dev`).")
    library = tmp_path_factory.mktemp("shim") / "shim.so"
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


@pytest.fixture
def shim(shim_library, tmp_path):
    return Shim(shim_library, tmp_path / "disk", tmp_path / "control")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=10, help="how many tests/faults makes, in tens")
    parser.addoption("--kill-seed", type=int, default=1, help="picks their moments")
