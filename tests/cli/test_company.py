import pytest

from tests.support.site import eventually


@pytest.fixture
def owner(as_, company):
    return as_(company.owner)


def test_an_added_agent_can_report_at_once_with_the_printed_key(owner, company):
    added = owner("agents", "add", "designer", "--name", "Designer", "--team", "growth").json
    assert owner("log", "task.created", key=added["key"]).status == 0
    assert [(event["agent"], event["team"]) for event in company.owner.search("category:task")] == [
        ("designer", "growth")
    ]
    assert "key" not in owner("agents", "add", "writer", "--no-key").json
    assert [agent["id"] for agent in owner("agents", "list").lines] == ["designer", "writer"]


def test_an_agent_is_renamed_moved_and_limited(owner, company):
    company.agent()
    owner("agents", "edit", "designer", "--name", "Dee", "--team", "sales", "--disable", "activities")
    agent = owner("agents", "show", "designer").json
    assert (agent["name"], agent["team"], agent["capabilities"]) == ("Dee", "sales", {"activities": False})
    assert "what to change" in owner("agents", "edit", "designer").err


def test_each_order_changes_the_status(owner, company):
    company.agent()
    statuses = [
        owner("agents", order, "designer").json["status"] for order in ("start", "pause", "unpause", "stop")
    ]
    assert statuses == ["sleeping", "paused", "sleeping", "stopped"]
    assert owner("agents", "retire", "designer").json["retired"]
    assert "nobody" in owner("agents", "pause", "nobody").err


def test_a_script_takes_its_triggers_once_and_in_order(owner, as_, company):
    script = as_(company.agent())
    owner("agents", "start", "designer")
    owner("agents", "wake", "designer", "Hello", "--trigger", "custom_event", "--detail", '{"order": 7}')
    assert script("inbox", "--kind", "reminder").status == 4
    assert script("inbox").json["trigger"] == "initial"
    item = script("inbox", "--wait", "5s").json
    assert (item["trigger"], item["text"], item["detail"]) == ("custom_event", "Hello", {"order": 7})
    company.site.clock.advance(minutes=5)
    assert script("inbox", "--wait", "0.1s").status == 4


def test_a_paused_agents_command_does_not_run(owner, launch, company):
    agent = company.agent()
    owner("agents", "pause", "designer")
    run = launch(agent, "run", "--", "echo", "ran")
    out, err = run.communicate()
    assert (run.returncode, out) == (75, "") and "on hold" in err


def test_a_key_works_until_it_is_revoked_and_is_never_listed(owner):
    made = owner("keys", "create", "CI", "--service").json
    assert owner("log", "a.b", key=made["key"]).status == 0
    listed = owner("keys", "list")
    assert made["id"] in listed.out and made["key"] not in listed.out
    assert owner("keys", "revoke", made["id"]).status == 0
    assert eventually(lambda: owner("log", "a.b", key=made["key"]).status == 1)


def test_a_member_is_invited_limited_and_removed_by_email(owner, company):
    company.agent()
    invited = owner("members", "invite", "ada@example.com", "--role", "auditor").json
    assert invited["invitation"] in invited["link"]
    limits = ("--role", "member", "--deny", "export", "--deny", "message", "--only-agent", "designer")
    member = owner("members", "edit", "Ada@example.com", *limits).json
    assert (member["role"], member["agents"]) == ("member", ["designer"])
    assert {name for name, on in member["permissions"].items() if on} == {"log", "activities", "approve"}
    assert owner("members", "edit", member["id"], "--all-agents").json["agents"] is None
    assert owner("members", "remove", "ada@example.com").status == 0
    assert [member["role"] for member in owner("members", "list").lines] == ["owner"]


def test_a_refusal_is_shown_in_the_servers_words(as_, company):
    ran = as_(company.member())("agents", "add", "designer")
    assert ran.status == 1 and "manage" in ran.err


@pytest.mark.parametrize(
    ("things", "word"), [("agents", "designer"), ("keys", "service"), ("members", "all")]
)
def test_a_terminal_gets_a_table(on_a_terminal, company, things, word):
    company.agent()
    heading, *rows = on_a_terminal(company.owner, things, "list").splitlines()
    assert "NAME" in heading and any(word in row.split() for row in rows)
