"""The examples, and traces made just now by the real frameworks and exporter."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.intake.otlp import summary, wait_out

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def company(own_site):
    yield own_site.new_company()
    own_site.clock.ahead *= 0


def python(api, *arguments, cwd=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
    variables = inherited | {
        "WAKELOG_URL": api.site.url,
        "WAKELOG_KEY": api.key,
        "OTEL_EXPORTER_OTLP_TRACES_HEADERS": f"Authorization=Bearer%20{api.key}",
        "OTEL_EXPORTER_OTLP_TRACES_COMPRESSION": "gzip",
        "PYDANTIC_AI_NO_VERSION_CHECK": "1",
        "LANGSMITH_TRACING": "false",
    }
    done = subprocess.run(
        [sys.executable, *arguments], env=variables, cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("case", ["pydantic_ai", "langgraph", "langgraph --no-content", "openai_agents"])
def test_a_framework_exports_span_by_span_from_within_a_request(company, case):
    framework, *options = case.split()
    program = Path(__file__).with_name("traced_agents.py")
    python(company.service, program, framework, f"{company.site.url}/v1/traces", *options)
    wait_out(company.site, seconds=4)
    found = summary(company)
    assert found["tokens_by_agent"] == {
        "support": {"input": 300, "output": 30},
        "researcher": {"input": 100, "output": 10},
    }
    assert found["run_outcomes"] == ["waiting_for_approval", "completed"]
    assert (found["sub_agent_runs"], found["tool_names"]) == (1, ["ask", "look_up", "refund"])
    wait_out(company.site, hours=2)
    assert summary(company) == found and "A-5521" not in str(company.owner.search())


def test_the_opentelemetry_example(company):
    assert "The parcel was lost." in python(company.service, EXAMPLES / "opentelemetry_agent.py")
    found = summary(company)
    assert (found["agent_names"], found["sub_agent_runs"]) == (["researcher", "support"], 1)


def test_the_mcp_example(company):
    assert "Opened the activity" in python(company.agent(), EXAMPLES / "mcp_client.py")
    assert "The parcel was lost." in python(company.owner, EXAMPLES / "mcp_client.py")


def test_the_cloudevents_example(company):
    python(company.agent(), EXAMPLES / "cloudevents_sender.py")
    assert [event["note"] for event in company.owner.search("type:deployment.completed")] == ["Shipped 4.2"]


def test_the_claude_code_example(company, tmp_path, as_):
    agent = company.agent()
    as_(agent)("connect", "claude-code", "--project", tmp_path)
    python(agent, EXAMPLES / "claude_code_hooks.py", cwd=tmp_path)
    (ended,) = company.owner.search("type:run.ended")
    assert ended["payload"]["tool_calls"] == [{"tool": "Bash", "ms": 1200}]
