"""What holds for every test. Fixtures live in tests/support/, where each module is a plugin."""

import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    f"tests.support.{module.stem}" for module in sorted(Path(__file__).parent.glob("support/[!_]*.py"))
]
pytest.register_assert_rewrite(*pytest_plugins)

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=2000)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and so would every command that a test sends one to.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A developer's own settings would point the tests at a real server or database.
for name in [name for name in os.environ if name.startswith("WAKELOG_")]:
    del os.environ[name]
