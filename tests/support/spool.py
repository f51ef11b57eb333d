"""Keeps every test's spool out of the developer's own."""

import shutil

import pytest


@pytest.fixture(autouse=True)
def spool_root(tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("spool")
    monkeypatch.setenv("WAKELOG_SPOOL", str(root))
    yield root
    # With nothing left to send, a background sender stops calling this test's server.
    shutil.rmtree(root, ignore_errors=True)
