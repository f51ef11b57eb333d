import os
import pty

import pytest


@pytest.fixture
def on_a_terminal(launch):
    """What a command shows on a terminal in Tokyo that is 100 columns wide."""

    def run(api, *arguments):
        ours, theirs = pty.openpty()
        process = launch(api, *arguments, stdout=theirs, variables={"COLUMNS": "100", "TZ": "Asia/Tokyo"})
        assert process.wait() == 0, process.stderr.read()
        os.write(theirs, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(ours, 65536)
        os.close(ours)
        os.close(theirs)
        return shown[:-1].decode()

    return run
