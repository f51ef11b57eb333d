from playwright.sync_api import expect

from tests.support.activities import opened
from tests.support.pages import listed, words
from tests.support.retention import aged

PAGE = "/settings/compliance"


def test_the_page_is_for_managers_and_read_only_for_auditors(company):
    assert company.page(PAGE, company.member()).status_code == 403
    shown = words(company.page(PAGE, company.member("ann", "auditor")).text)
    assert "Last successful run" in shown
    assert "Archive now" not in shown
    assert "New request" not in shown
    limited = words(company.page(PAGE, company.member("lim", "admin", agents=["designer"])).text)
    assert "New request" in limited
    assert "In the archive" not in limited


def test_a_draft_that_is_not_valid_cannot_be_saved(company):
    shown = words(company.page(PAGE, hot_days="banana", archive_days="1").text)
    assert "Give whole days" in shown
    assert "Save periods" not in shown


def test_audit_entries_past_their_period_wait_for_a_sign_off(company):
    company.service.report(aged(400, type="credential.accessed"), aged(300, type="credential.accessed"))
    company.owner.patch("/settings/retention", {"audit_days": 365})
    assert "waiting for a sign-off: 1 audit entry" in words(company.page(PAGE).text)


def test_a_request_shows_its_events_and_keeps_its_reason_as_text(company):
    company.service.report(aged(1, "leak", note="hunter2"), aged(1, "other"))
    body = {"id": "a/b", "action": "erase", "q": "hunter2", "reason": "<script>x</script>"}
    company.owner.post("/signoffs", body)
    response = company.page(f"{PAGE}/signoffs/a%2Fb")
    assert listed(response) == ["leak"]
    assert "<script>x" not in response.text


def test_an_owner_previews_a_shorter_period_saves_it_and_runs_it(company, page):
    company.service.report(aged(100), aged(40), aged(20))
    company.sign_in(page)
    page.goto(company.site.url + PAGE)
    expect(page.locator("#preview")).to_contain_text("will archive 1 event")

    page.get_by_label("Days in the hot store").fill("30")
    page.get_by_label("Days in the archive").fill("30")
    expect(page.locator("#preview")).to_contain_text("would archive 1 event and purge 1 for good")
    page.get_by_role("button", name="Save periods").click()
    page.get_by_role("dialog").get_by_role("button", name="Save periods").click()
    page.wait_for_url(company.site.url + PAGE)
    page.get_by_role("button", name="Archive now").click()

    expect(page.locator("#retention-status")).to_contain_text("1 archived, 1 purged", timeout=30_000)
    page.get_by_label("Legal hold").check()
    expect(page.locator("#retention-status")).to_contain_text("Nothing is purged")


def test_a_link_from_an_activity_leads_to_its_erasure(company, page):
    activity = opened(company.agent(), "Rotate hunter2")
    company.sign_in(page)
    page.goto(f"{company.site.url}{PAGE}?activity={activity}")
    page.get_by_label("Reason").fill("It names a password.")
    page.get_by_role("button", name="Request sign-off").click()
    page.get_by_role("button", name="Approve and erase").click()
    page.get_by_role("dialog").get_by_role("button", name="Approve and erase").click()

    expect(page.locator("main")).to_contain_text("Finished", timeout=30_000)
    assert "hunter2" not in str(company.owner.get(f"/activities/{activity}"))
