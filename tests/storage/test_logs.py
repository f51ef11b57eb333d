import json
import logging

from wakelog.storage.logs import Formatter


def test_a_log_line_is_one_json_object_without_secrets():
    key = "wl_agent_" + "0f" * 20
    error = ValueError("postgresql://app:hunter2@db.example/wakelog")
    record = logging.LogRecord("wakelog", logging.ERROR, "", 0, "Bad\n%s", (key,), (ValueError, error, None))
    line = Formatter(as_json=True).format(record)
    assert "\n" not in line
    assert json.loads(line) | {"time": ""} == {
        "time": "",
        "level": "error",
        "logger": "wakelog",
        "message": "Bad\n[redacted]",
        "error": "ValueError: postgresql://app:[redacted]@db.example/wakelog",
    }
