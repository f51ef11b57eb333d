import pytest

from wakelog.integrations import bridge, reminders


@pytest.fixture(autouse=True)
def offline_and_eager(monkeypatch):
    import agents

    agents.set_trace_processors([])
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    monkeypatch.setattr(bridge, "PATIENCE", 0)
    monkeypatch.setattr(reminders, "LOOK_EVERY_SECONDS", 0)
