import json
import re

import pytest
from playwright.sync_api import expect

from wakelog.web.explorer import overview

HOSTILE = "<img src=x onerror=alert(1)>\"'></script>{{7*7}}"


def tasks(count, **fields):
    return [
        {"type": "task.started", "agent": "designer", "task_title": f"Job {n}"} | fields for n in range(count)
    ]


@pytest.fixture
def visit(company, page):
    def open_page(path="/activity", on=page):
        company.sign_in(on)
        on.goto(company.site.url + path)
        return on.locator(".event")

    return open_page


def search(page, query):
    page.get_by_role("combobox").fill(query)
    page.keyboard.press("Enter")


def test_new_events_replace_the_snippet_and_wait_while_someone_reads(company, page, visit):
    rows = visit()
    expect(page.get_by_text("import wakelog")).to_be_visible()
    company.service.report(*tasks(2))
    expect(rows).to_have_count(2)

    page.keyboard.press("j")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(rows.nth(1).get_by_text("Show in context")).to_be_visible()
    company.service.report(*tasks(12), {"type": "run.started"})
    expect(page.get_by_role("button", name="12 new")).to_be_visible()
    expect(rows).to_have_count(2)

    page.reload()
    expect(page.locator(".event[open]")).to_contain_text("Token spend")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("open="))
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Live").click()
    company.service.report(*tasks(3))
    page.get_by_role("button", name="3 new").click()
    expect(rows).to_have_count(17)
    expect(page.locator("#total")).to_have_text("17 events")


def test_the_search_bar_completes_marks_errors_and_follows_back(company, page, visit):
    company.service.report(*tasks(2), *tasks(1, agent="writer", type="task.failed"))
    rows, bar = visit("/activity?q="), page.get_by_role("combobox")
    page.keyboard.press("/")
    for typed, offered in [("age", "agent:"), ("wr", "writer")]:
        page.keyboard.type(typed)
        expect(page.get_by_role("option")).to_have_text([re.compile(f"^{offered}")])
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(1)

    search(page, "😀 stauts:failed job")
    expect(page.locator(".search-mirror .fault")).to_have_text("stauts:failed")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean status?")
    expect(rows).to_have_count(0)
    page.go_back()
    expect(bar).to_have_value(re.compile("^agent:writer ?$"))
    expect(rows).to_have_count(1)


def test_filters_edit_the_query_and_are_remembered(company, page, visit):
    company.service.report(*tasks(2), *tasks(1, type="run.started", agent="writer"))
    rows, bar = visit(), page.get_by_role("combobox")
    page.locator("#filter-category summary").click()
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(rows).to_have_count(3)
    page.keyboard.press("Escape")
    rows.get_by_text("writer").click()
    chosen = "category:task,approval,budget,run since:today agent:writer"
    expect(bar).to_have_value(chosen)
    visit()
    expect(bar).to_have_value(chosen)
    page.get_by_role("link", name="Reset").click()
    expect(rows).to_have_count(2)


def test_list_and_chart_agree_in_new_york_when_the_clocks_go_back(company, new_page, visit):
    times = ["2026-11-01T03:30:00Z", "2026-11-01T05:30:00Z", "2026-11-01T06:30:00Z"]
    company.service.report(*({"id": time, "type": "task.started", "time": time} for time in times))
    page = new_page(timezone_id="America/New_York")
    rows = visit("/activity?q=since:2026-11-01 until:2026-11-01", page)
    expect(page.locator(".event-time")).to_have_text(["01:30:00", "01:30:00"])
    expect(rows.first.locator("time")).to_have_attribute("title", "2026-11-01 06:30:00 UTC")
    expect(page.locator(".event-day")).to_have_text(["Sunday, November 1, 2026"])
    bars = page.locator("#histogram .bar")
    expect(bars).to_have_count(50)
    expect(bars.filter(has=page.locator(".part"))).to_have_count(2)

    bars.nth(4).drag_to(bars.nth(6))
    expect(page.get_by_role("combobox")).to_have_value(
        "since:2026-11-01T01:00-05:00 until:2026-11-01T02:30-05:00"
    )
    expect(rows).to_have_count(1)
    expect(rows).to_have_attribute("data-id", times[2])


def test_the_page_shows_that_it_is_offline_and_catches_up(new_site, page, browser_errors):
    browser_errors.expect("net::ERR_")
    site = new_site()
    company = site.new_company()
    company.sign_in(page)
    page.goto(f"{site.url}/activity?q=category:task")
    expect(page.locator("html")).to_have_attribute("data-connection", "open")
    page.context.set_offline(True)
    expect(page.get_by_role("button", name="Offline")).to_be_visible()
    company.service.report(*tasks(3000))
    site.restart()
    expect(page.get_by_text("Connection lost")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#total")).to_have_text("3,000 events")
    expect(page.locator(".event .event-text b:last-of-type")).to_have_text(
        [f"Job {n}" for n in range(2999, 2949, -1)]
    )
    expect(page.get_by_text("Connection lost")).to_be_hidden()


def test_a_costly_count_follows_the_list(company, page, visit, monkeypatch):
    monkeypatch.setattr(overview, "QUICK_TO_COUNT", 2)
    company.service.report(*tasks(3))
    assert "Counting…" in company.page("/activity").text
    rows = visit()
    expect(page.locator("#total")).to_have_text("3 events")
    company.service.report(*tasks(1))
    expect(rows).to_have_count(4)
    expect(page.locator("#histogram")).to_be_visible()
    expect(page.locator("#total")).to_have_text("4 events")


def test_hostile_text_stays_text_and_fits_a_phone(company, new_page, visit):
    labels = dict.fromkeys(["id", "agent", "team", "task", "run", "status", "trigger", "note"], HOSTILE)
    payload = {HOSTILE: HOSTILE, "checkpoint": "javascript:alert(1)", "tool_calls": [{"tool": HOSTILE}]}
    hostile = labels | {"task_title": HOSTILE + "W" * 200, "payload": payload, "usage": {"model": HOSTILE}}
    company.service.report(hostile | {"type": "run.ended", "id": "r"}, hostile | {"type": "task.failed"})
    page = new_page(viewport={"width": 375, "height": 700})

    def check():
        expect(page.locator("main")).to_contain_text(HOSTILE)
        expect(page.locator("main img, main script, a[href^=javascript]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375

    visit(on=page).locator("summary").click()
    expect(page.locator(".task-summary")).to_contain_text("javascript:alert(1)")
    page.get_by_role("combobox").fill("agent:")
    expect(page.get_by_role("option")).to_have_text([HOSTILE])
    check()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Task timeline").click()
    expect(page.get_by_label("Tool calls")).to_have_text(HOSTILE)
    check()


def test_export_saves_what_is_listed_and_then_shows_the_wait(company, page, visit, browser_errors):
    browser_errors.expect(429)
    company.service.report(*tasks(2), *tasks(1, id="wanted", agent="writer"))
    rows, menu = visit(), page.locator("#export summary")
    search(page, "agent:writer")
    expect(rows).to_have_count(1)
    menu.click()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSONL").click()
    assert [json.loads(line)["id"] for line in download.value.path().read_text().splitlines()] == ["wanted"]
    menu.click()
    page.get_by_role("link", name="CSV").click()
    expect(menu).to_have_attribute("data-wait", re.compile(r"^\d\d$"))
