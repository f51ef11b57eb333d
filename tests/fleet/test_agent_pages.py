import json
import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta

from playwright.sync_api import expect

from wakelog.fleet.agents.cycles import MOST_CYCLES
from wakelog.model.times import timestamp

HOSTILE = "<img src=x onerror=alert(1)>"


@contextmanager
def running(snippet, monkeypatch, folder):
    monkeypatch.setenv("WAKELOG_SPOOL", str(folder))
    with subprocess.Popen(
        [sys.executable, "-u", "-c", snippet], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stdout
        finally:
            process.kill()


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def test_a_user_adds_wakes_pauses_and_resumes_an_agent_and_sees_it_all_arrive(
    site, company, new_page, monkeypatch, tmp_path
):
    page, feed = new_page(), new_page()
    for window, path in ((page, "/agents"), (feed, "/feed")):
        company.sign_in(window)
        window.goto(site.url + path)
    expect(feed.get_by_text("No activity events across any assistants yet.")).to_be_visible()
    button(page, "Add your first agent").click()
    page.get_by_label("Name").fill("Dora Designer")
    button(page.locator("#add"), "Add agent").click()
    snippet = page.locator("dialog[open] pre").first.inner_text()
    button(page, "Done").click()
    header, queued = page.locator("#agent-header"), page.locator("#queue li")
    expect(header).to_contain_text("Stopped")

    with running(snippet, monkeypatch, tmp_path) as output:
        button(header, "Wake").click()
        assert output.readline() == "Woken by manual\n"
        expect(page.locator(".cycle-list tbody tr")).to_contain_text(["Done"])
        button(header, "Pause").click()
        expect(header).to_contain_text("Paused")
        for count, kind in enumerate(("Forum post", "Custom event"), 1):
            expect(queued).to_have_count(count - 1)
            button(page, "Send a trigger").click()
            page.get_by_label("Type").select_option(label=kind)
            button(page, "Send").click()
            expect(queued).to_have_count(count)
        button(header, "Resume").click()
        assert [output.readline() for _ in "12"] == ["Woken by forum_post\n", "Woken by custom_event\n"]
        expect(queued).to_have_count(0)
        newest_first = [
            "Sleep Event", "Wake Event Custom Event", "Sleep Event", "Wake Event Forum Post",
            "Unpause Event", "Pause Event", "Sleep Event", "Wake Event Manual",
        ]  # fmt: skip
        expect(feed.locator(".feed li")).to_contain_text(newest_first)
        expect(page.locator(".cycles rect.cycle")).to_have_count(3)

    feed.get_by_label("Search").fill("PAUSE")
    expect(feed.locator(".feed li")).to_have_count(2)
    with feed.expect_download() as download:
        feed.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "assistant-events.json"
    assert [item["event_type"] for item in json.loads(download.value.path().read_text())] == [
        "unpause",
        "pause",
    ]
    feed.get_by_label("Search").fill("nothing like it")
    expect(feed.get_by_text("No events match the current filters.")).to_be_visible()


def test_settings_and_teams_are_changed_in_the_browser(site, company, page):
    company.agent("web/designer", "growth")
    company.agent("writer", "brand")
    company.sign_in(page)
    page.goto(f"{site.url}/agents/web%2Fdesigner/settings")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("switch").uncheck()
    page.get_by_label("Queries, one a line").fill("refund\ntype:db.drop")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        button(page, "Save policy").click()
    button(page.locator("#schedules"), "Add schedule").click()
    button(page.locator("#schedule"), "Add schedule").click()
    expect(page.locator("#schedules")).to_contain_text("At 09:00 on Monday through Friday")

    page.goto(f"{site.url}/teams/growth")
    button(page, "Merge").click()
    button(page, "Merge teams").click()
    expect(page.locator("main li")).to_have_count(2)
    agent = company.owner.post("/agents/web%2Fdesigner/retire")
    assert (agent["team"], agent["sensitive"]) == ("brand", ["refund", "type:db.drop"])
    assert agent["capabilities"] == {"activities": False}


def test_the_timeline_pages_through_every_cycle_once(site, company):
    began, count = site.clock() - timedelta(days=1), 2 * MOST_CYCLES + 3
    company.agent("designer").report(
        *(
            {"type": f"lifecycle.{verb}", "time": timestamp(began + timedelta(minutes=cycle + late))}
            for cycle in range(count)
            for late, verb in enumerate(("wake", "sleep"))
        )
    )
    path, rows = ["/agents/designer"], []
    while path:
        html = company.page(path[0]).text
        rows += re.findall(r">#(\d+)</a>.*?nowrap\">(1 min)<", html, re.DOTALL)
        path = re.findall(r'href="([^"]*\?before=\d+)"', html)
    assert rows == [(str(cycle), "1 min") for cycle in range(count, 0, -1)]


def test_what_an_agent_says_stays_text_on_every_page(company):
    company.agent("designer", HOSTILE, HOSTILE).report(
        {"type": "lifecycle.wake", "trigger": HOSTILE},
        {"type": "lifecycle.error", "payload": {"error": HOSTILE}},
    )
    tabs = (f"/agents/designer{tab}" for tab in ("", "/log", "/settings"))
    for path in ("/agents", "/feed", "/teams", *tabs):
        html = company.page(path).text
        assert "&lt;img src=x" in html and HOSTILE not in html, path


def test_a_page_offers_and_counts_only_what_its_viewer_may_use(company):
    company.agent("designer", "growth").get("/inbox")
    company.agent("secret", "skunkworks").report({"type": "lifecycle.error"})
    limited = company.member(agents=["designer"])
    for path in ("/agents", "/feed", "/teams", "/teams/growth", "/agents/designer"):
        html = company.page(path, limited).text
        assert not re.search("secret|skunkworks|count-error|/pause|Add agent", html), path
    assert "/triggers" in company.page("/agents", limited).text
    hidden = ("/agents/secret", "/teams/skunkworks", "/agents/designer/settings")
    assert [company.page(path, limited).status_code for path in hidden] == [404, 404, 403]
    bare = company.member("bare", permissions={"log": False, "message": False})
    response = company.page("/agents/designer", bare)
    assert response.status_code == 200 and "Wake" not in response.text.replace("Wakelog", "")
