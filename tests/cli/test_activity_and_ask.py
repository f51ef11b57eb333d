from datetime import UTC, datetime, timedelta

import pytest

from tests.support.site import eventually


@pytest.fixture
def agent(company):
    return company.agent("cron")


@pytest.fixture
def script(as_, agent):
    return as_(agent)


def test_a_script_takes_an_activity_from_opening_to_done(script, company):
    id = script("activity", "open", "Migrate", "--resource-url", "https://example.com/1").out.strip()
    script("activity", "progress", id, "Half way")
    script("activity", "wait", id, "--for", "time", "--check-in", "1h30m", "Catching up")
    waiting = script("activity", "list").json
    ahead = datetime.fromisoformat(waiting["review_at"]) - datetime.now(UTC)
    assert timedelta(minutes=89) < ahead <= timedelta(minutes=90)
    script("activity", "resume", id)
    script("activity", "done", id, "Migrated")
    history = script("activity", "show", id).json["history"]
    assert [entry["kind"] for entry in history] == [
        "opened",
        "progress",
        "progress",
        "waiting",
        "running",
        "done",
    ]
    assert script("activity", "list").lines == []
    assert script("activity", "list", "--finished").json["summary"] == "Migrated"


@pytest.mark.parametrize(("command", "status"), [("fail", "failed"), ("cancel", "cancelled")])
def test_a_finished_activity_stays_finished(script, command, status):
    script("activity", "open", "Migrate", "--id", "db/orders")
    assert script("activity", command, "db/orders", "No room").status == 0
    assert script("activity", "done", "db/orders", "After all").status == 1
    assert script("activity", "show", "db/orders").json["status"] == status


def test_a_reminder_reaches_a_script(script, site):
    script("activity", "open", "Migrate", "--id", "m")
    script("activity", "wait", "m", "--for", "reply", "--check-in", "4h")
    site.clock.advance(hours=4, seconds=1)
    site.sweep()
    assert script("inbox", "--kind", "reminder").json["activity"] == "m"


@pytest.mark.parametrize(
    ("check_in", "message"), [("4", "such as 90s"), ("soon", "such as 90s"), ("3d", "48")]
)
def test_a_bad_check_in_is_explained(script, check_in, message):
    script("activity", "open", "Migrate", "--id", "m")
    ran = script("activity", "wait", "m", "--for", "reply", "--check-in", check_in)
    assert ran.status == 1 and message in ran.err


def test_a_terminal_shows_the_history_and_hides_what_is_private(on_a_terminal, script, company):
    member = company.member()
    chat = member.post("/conversations", {"agent": "cron"})["id"]
    script("activity", "open", "Plan the party", "--id", "p", "--conversation", chat)
    script("activity", "progress", "p", "Booked a room")
    assert "Booked a room" in on_a_terminal(member, "activity", "show", "p").splitlines()[-1]
    assert on_a_terminal(company.owner, "activity", "list").splitlines()[1].endswith("Private activity")


@pytest.mark.parametrize(("answer", "status"), [("approved", 0), ("denied", 1)])
def test_the_exit_status_of_ask_is_the_answer(launch, agent, company, answer, status):
    asking = launch(agent, "ask", "Deploy 4.2?", "--detail", "All tests pass.", "--amount", "4.5")
    (request,) = eventually(lambda: company.owner.every("/approvals"))
    assert (request["detail"], float(request["amount_usd"])) == ("All tests pass.", 4.5)
    company.owner.post(f"/approvals/{request['id']}/answer", {"answer": answer, "reason": "Because"})
    assert (asking.wait(), asking.stdout.read()) == (status, f"{answer}: Because\n")


def test_no_answer_is_never_a_yes(script, as_, company, site):
    question = ("ask", "Deploy?", "--id", "deploy", "--expires-in", "1m")
    assert script(*question, "--timeout", "0").status == 4
    site.clock.advance(minutes=2)
    site.sweep()
    expired = script(*question, "--json")
    assert (expired.status, expired.lines[0]["status"]) == (3, "expired")
    assert len(company.owner.every("/approvals")) == 1
    assert as_(company.owner)("ask", "Deploy?").status == 5
