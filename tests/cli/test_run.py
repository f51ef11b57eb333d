import json
import signal
import sys

import pytest

TRAPS = "trap 'echo caught; exit 7' TERM; echo ready; while :; do sleep 0.05; done"


@pytest.fixture
def agent(company):
    return company.agent("cron")


def ending(company):
    (event,) = company.owner.search("type:run.ended,run.killed")
    return event


def test_streams_and_status_pass_through_and_no_output_or_argument_is_stored(launch, company, agent):
    run = launch(agent, "run", "--", "sh", "-c", "cat; echo oops >&2; exit 3")
    assert (*run.communicate("hello"), run.returncode) == ("hello", "oops\n", 3)
    event = ending(company)
    assert (event["status"], event["payload"]["exit_status"], event["payload"]["name"]) == ("failed", 3, "sh")
    assert "oops" not in json.dumps(company.owner.search())


def test_a_title_makes_a_task_and_the_commands_own_events_join_it(launch, company, agent):
    inner = [sys.executable, "-m", "wakelog", "log", "backup.made"]
    assert launch(agent, "run", "--title", "Nightly backup", "--", *inner).wait() == 0
    events = company.owner.search('task:"Nightly backup"')[::-1]
    types = ["task.started", "run.started", "backup.made", "run.ended", "task.completed"]
    assert [event["type"] for event in events] == types
    assert len({event["run"] for event in events[1:]}) == 1


def test_a_signal_reaches_the_command_which_may_handle_it(launch, company, agent):
    run = launch(agent, "run", "--", "sh", "-c", TRAPS)
    run.stdout.readline()
    run.terminate()
    assert (run.wait(), run.stdout.read()) == (7, "caught\n")
    assert ending(company)["payload"]["exit_status"] == 7


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, -signal.SIGINT)])
def test_a_command_that_dies_of_a_signal_is_a_killed_run(launch, company, agent, number, status):
    run = launch(agent, "run", "--", "sh", "-c", "echo ready; exec sleep 30")
    run.stdout.readline()
    run.send_signal(number)
    assert run.wait() == status
    event = ending(company)
    assert (event["type"], event["payload"]["signal"]) == ("run.killed", number.name)


def test_a_command_that_does_not_exist_is_a_failed_run(launch, company, agent):
    run = launch(agent, "run", "--", "./no-such-program")
    assert run.wait() == 127 and "no-such-program" in run.stderr.read()
    assert ending(company)["status"] == "failed"


def test_recorded_arguments_lose_their_secrets(launch, company, agent):
    arguments = ["--password", "hunter2", "--password=hunter2", "/srv"]
    assert launch(agent, "run", "--record-arguments", "true", *arguments).wait() == 0
    assert ending(company)["payload"]["arguments"] == [
        "--password",
        "[redacted]",
        "--password=[redacted]",
        "/srv",
    ]


def test_a_command_runs_during_an_outage_and_is_reported_with_the_next(launch, new_site):
    site = new_site()
    company = site.new_company()
    agent = company.agent()
    site.stop()
    assert launch(agent, "run", "--", "echo", "ran").communicate()[0] == "ran\n"
    site.start()
    assert launch(agent, "run", "--", "true").wait() == 0
    assert [event["payload"]["name"] for event in company.owner.search("type:run.ended")] == ["true", "echo"]
