import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.support.activities import later, opened, talk, update, waiting

MARKUP = "<img src=x onerror=alert(1)>"


@contextmanager
def reviewer(site, agent, folder):
    settings = {"WAKELOG_URL": site.url, "WAKELOG_KEY": agent.key, "WAKELOG_SPOOL": str(folder)}
    program = [sys.executable, str(Path(__file__).with_name("reviewer.py"))]
    with subprocess.Popen(program, env=os.environ | settings) as process:
        try:
            yield
        finally:
            process.terminate()


def test_one_browser_follows_a_real_agent_and_the_other_sees_only_a_private_activity(
    site, company, agent, new_page, tmp_path
):
    mia, inside, outside = company.member(), new_page(), new_page()
    company.sign_in(inside, mia)
    company.sign_in(outside)
    outside.goto(site.url)
    expect(outside.locator("html")).to_have_attribute("data-connection", "open")

    def outsider_sees(group):
        expect(outside.locator(f"#group-{group} li")).to_have_text(
            re.compile(r"^\s*\w+\s+Private activity\s+designer\s*$")
        )
        assert "zebra" not in outside.content()

    with reviewer(site, agent, tmp_path):
        inside.goto(f"{site.url}/chat")
        inside.get_by_role("button", name="Start conversation").click()
        inside.get_by_role("textbox", name="Message").fill("Please review the zebra contract.")
        inside.keyboard.press("Enter")
        card = inside.locator(".activity-card")
        expect(card).to_contain_text("Review the zebra contract")
        expect(card).to_contain_text("Waiting for a reply")
        expect(inside.locator(".message .prose")).to_have_text(
            ["Please review the zebra contract.", "I have asked legal."]
        )
        expect(inside.get_by_role("textbox", name="Message")).to_be_empty()
        outsider_sees("waiting")

        card.get_by_role("button", name="Refresh").click()
        expect(card).to_contain_text("Legal is on the zebra clause.")
        expect(card.get_by_role("button", name="Refresh")).to_be_visible()

        mia.post("/agents/designer/triggers", {"trigger": "custom_event"})
        expect(card).to_contain_text("The zebra contract is signed.")
        expect(card).to_have_attribute("data-status", "done")
        outsider_sees("finished")

    card.get_by_role("link", name="History").click()
    expect(inside.locator(".history p")).to_have_text(
        [
            "The zebra contract is signed.",
            "Legal is on the zebra clause.",
            "Mia asked for an update",
            "Waiting for a reply",
            "Started",
        ]
    )
    inside.get_by_role("link", name="Open conversation").click()
    expect(card).to_be_in_viewport()
    assert "zebra" not in str(company.owner.search())


def test_the_page_of_an_activity_waits_for_the_agent_says_why_it_cannot_and_cancels(
    site, company, agent, page
):
    id = opened(agent, MARKUP, id="pull/812 #1")
    company.sign_in(page)
    page.goto(f"{site.url}/agents/designer/activities")
    page.get_by_role("link", name=MARKUP).click()
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_role("button", name="Waiting for the agent")).to_be_visible()
    update(agent, "pull%2F812%20%231", note=MARKUP)
    expect(page.locator(".history p").first).to_have_text(MARKUP)

    company.owner.post("/agents/designer/pause")
    expect(page.get_by_role("button", name="Refresh")).to_be_disabled()
    expect(page.get_by_text("designer is paused, so it cannot be asked")).to_be_visible()
    page.get_by_text("More").click()
    page.get_by_role("button", name="Cancel activity").click()
    page.get_by_label("Reason").fill("No longer needed.")
    page.get_by_role("dialog").get_by_role("button", name="Cancel activity").click()
    expect(page.locator(".notice")).to_have_text("No longer needed.")
    assert [one["id"] for one in agent.every("/activities", status="cancelled")] == [id]


def test_home_tells_a_new_company_what_to_do_next(company):
    assert "Add an agent" in company.page("/").text
    assert "No agents to show yet" in company.page("/", company.member()).text
    company.agent()
    home = company.page("/").text
    assert "Add an agent" not in home
    assert "agent.activity(" in home


def test_home_still_serves_a_member_without_the_activities_permission(company, agent):
    member = company.member(permissions={"activities": False})
    talk(member, title="Launch")
    opened(agent)
    agent.report({"type": "task.completed"}, {"type": "credential.accessed"})
    home = company.page("/", member).text
    assert all(shown in home for shown in ("Launch", "Sleeping", "task.completed"))
    assert not any(hidden in home for hidden in ("Review pull request", "activity.opened", "credential"))


def test_home_is_bounded_and_counts_the_rest(site, company, agent):
    for number in range(11):
        update(agent, opened(agent, f"Job {number}"), **waiting(site, hours=1 if number < 2 else 4))
    later(site, hours=2)
    home = company.page("/").text
    assert home.count('data-status="waiting"') == 2 + 8
    assert re.findall(r'(Running|Waiting|Overdue)</span><b class="number">(\d+)', home) == [
        ("Running", "0"),
        ("Waiting", "11"),
        ("Overdue", "2"),
    ]
    assert company.page("/activities", status="overdue").text.count("Review was due") == 2


def test_a_long_chat_pages_back_and_keeps_open_activities_in_sight(company, agent, monkeypatch):
    monkeypatch.setattr("wakelog.web.pages.chat.MESSAGES", 2)
    conversation = talk(company.owner)
    for number in range(5):
        agent.post(f"/conversations/{conversation}/messages", {"text": f"said-{number}"})
        id = opened(agent, f"did-{number}", conversation=conversation)
        if number:
            update(agent, id, status="done", summary="Over.")

    def thread(**where):
        text = company.page(f"/chat/{conversation}", **where).text.partition('id="thread"')[2]
        return " ".join(re.findall(r"(?:said|did)-\d|before=\d", text))

    assert thread() == "before=4 did-0 said-3 did-3 said-4 did-4"
    assert thread(before=4) == "before=2 said-1 did-1 said-2 did-2"
    assert thread(before=2) == "said-0 did-0"
    assert thread(before=1) == ""
