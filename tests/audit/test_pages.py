from playwright.sync_api import expect

from tests.support.trail import deployments, verifier_key

HOSTILE = "<img src=x onerror=alert(1)>"


def test_a_person_adds_an_entry_amends_it_and_takes_away_proof(company, site, page, wakelog, browser_errors):
    company.sign_in(page)
    page.goto(f"{site.url}/audit")
    page.get_by_role("button", name="Add entry").click()
    page.get_by_label("Note").fill("Rotated the vault key.")
    page.get_by_role("dialog").get_by_role("button", name="Add entry").click()
    page.locator(".event", has_text="Rotated the vault key.").locator(".event-time").click()
    page.get_by_role("link", name="Amend or prove").click()
    page.get_by_label("Correction").fill(HOSTILE)
    page.get_by_role("button", name="Amend").click()
    expect(page.locator(".amendment .prose")).to_have_text(HOSTILE)
    with page.expect_download() as receipt:
        page.get_by_role("link", name="Download receipt").click()
    key = verifier_key(company).text
    assert "Rotated the vault key." in wakelog("verify", receipt.value.path(), "--key", key).out

    page.goto(f"{site.url}/audit")
    expect(page.locator(".event:has-text('Rotated the vault key.') + .amendment")).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Verify").click()
    expect(page.get_by_role("dialog")).to_contain_text(key)
    with page.expect_download() as bundle:
        page.get_by_role("link", name="Bundle of the whole trail").click()
    assert wakelog("verify", bundle.value.path(), "--key", key).status == 0

    browser_errors.expect(429)
    page.keyboard.press("Escape")
    page.locator("#export summary").click()
    page.get_by_role("link", name="CSV").click()
    expect(page.locator("#export summary[data-wait]")).to_be_visible()


def test_the_page_shows_only_entries_and_records_each_visit(company):
    company.service.report(*deployments(1), {"type": "task.completed", "note": "Routine work"})
    auditor = company.member("ann", "auditor")
    shown = company.page("/audit", auditor, q="release OR routine").text
    assert "Release 0" in shown
    assert "Routine work" not in shown
    assert "Add entry" not in shown
    assert "Correction" not in company.page("/audit/entry", auditor, id="d0").text
    views = company.owner.search(f"type:audit.viewed actor:{auditor.id}")
    assert [view["payload"]["via"] for view in views] == ["entry", "trail"]
    assert company.page("/audit", company.member()).status_code == 403
