from playwright.sync_api import expect

from tests.support.site import eventually

BAD_WEBHOOKS = [
    *(({"url": url}, "url") for url in ("", "ftp://127.0.0.1/", "http://", "http://a\0b/", "http://a..b/")),
    ({"url": "http://127.0.0.1:99999/"}, "url"),
    ({"url": "http://me:hunter2@127.0.0.1/"}, "password"),
    ({"q": "stauts:failed"}, "status"),
    ({"q": "ghp_" + "a" * 36}, "secret"),
    ({"q": "", "query": "x"}, "not both"),
    ({"name": "a\0"}, "name"),
    ({"format": "xml"}, "format"),
]


def test_a_bad_webhook_is_refused_with_its_cause(company, receiver):
    for fields, cause in BAD_WEBHOOKS:
        assert cause in company.owner.refused(400, "POST", "/webhooks", {"url": receiver.url} | fields)
    company.owner.refused(404, "POST", "/webhooks", {"url": receiver.url, "query": "missing"})
    assert company.owner.every("/webhooks") == []


def test_creating_is_safe_to_repeat_and_the_secret_is_shown_only_then(company, receiver):
    wanted = {"id": "pager", "url": receiver.url, "q": "id:none"}
    secret = company.owner.post("/webhooks", wanted)["secret"]
    assert company.owner.post("/webhooks", wanted)["secret"] == secret
    company.owner.refused(409, "POST", "/webhooks", wanted | {"q": ""})
    company.member("ada", "admin").refused(409, "POST", "/webhooks", wanted)
    assert secret not in str([company.owner.every("/webhooks"), company.owner.search()])
    assert len(company.owner.search("type:admin.webhook_created")) == 1


def test_webhooks_are_for_managers_and_only_its_creator_redirects_one(company, site, receiver):
    path = "/webhooks/" + company.owner.post("/webhooks", {"url": receiver.url, "q": "id:none"})["id"]
    for other in (company.member(), company.member("aud", "auditor"), company.agent(), company.service):
        other.refused(403, "POST", "/webhooks", {"url": receiver.url})
        other.refused(403, "GET", f"{path}/tries")
    limited, ada = company.member("lim", "admin", agents=["designer"]), company.member("ada", "admin")
    assert limited.every("/webhooks") == []
    for stranger in (limited, site.new_company().owner):
        stranger.refused(404, "DELETE", path)
    ada.refused(403, "PATCH", path, {"url": receiver.url + "/mine"})
    assert company.owner.patch(path, {"url": receiver.url + "/new"})["url"].endswith("/new")
    ada.delete(path)
    assert company.owner.every("/webhooks") == []


def test_a_webhook_follows_its_saved_query(company, receiver):
    mia = company.member()
    query = mia.post("/queries", {"name": "Trouble", "q": "status:failed"})
    path = f"/queries/{query['id']}"
    hook = company.owner.post("/webhooks", {"url": receiver.url, "query": query["id"]})
    company.service.report({"id": "a", "type": "run.killed"}, {"id": "b", "type": "task.failed"})
    receiver.ids_up_to("b")

    assert "feeds a webhook" in mia.refused(403, "PATCH", path, {"q": ""})
    assert "feeds a webhook" in mia.refused(409, "DELETE", path)
    company.owner.patch(path, {"q": "status:killed"})
    company.service.report({"id": "c", "type": "task.failed"}, {"id": "d", "type": "run.killed"})
    assert receiver.ids_up_to("d") == ["b", "d"]
    company.owner.delete(f"/webhooks/{hook['id']}")
    mia.delete(path)
    assert mia.every("/queries") == []


def test_saved_queries_are_shared_but_not_with_a_member_limited_to_some_agents(company):
    company.agent()
    wanted = {"id": "q", "name": "Stealth project", "q": "agent:stealth"}
    assert company.owner.post("/queries", wanted) == company.owner.post("/queries", wanted)
    company.owner.refused(409, "POST", "/queries", wanted | {"id": "other"})
    company.owner.refused(400, "POST", "/queries", {"name": "Open", "q": "(a"})
    mia, limited = company.member(), company.member("lim", agents=["designer"])
    assert "Stealth project" in company.page("/activity", mia).text
    assert "Stealth" not in company.page("/activity", limited).text
    mia.refused(403, "DELETE", "/queries/q")
    limited.refused(404, "GET", "/queries/q")
    company.member("aud", "auditor").refused(403, "POST", "/queries", {"name": "Mine", "q": ""})


def test_a_search_is_saved_and_feeds_a_webhook_in_the_browser(company, site, page, receiver):
    company.sign_in(page)
    page.goto(site.url + "/activity")
    page.get_by_role("combobox", name="Search events").fill("status:failed")
    page.keyboard.press("Enter")
    expect(page.locator("#saving")).to_contain_text("status:failed")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("textbox", name="Name").fill("<b>Failures</b>")
    with page.expect_navigation():
        page.get_by_role("button", name="Save query").click()
    expect(page.locator("#presets")).to_contain_text("<b>Failures</b>")

    page.goto(site.url + "/settings/alerts")
    page.get_by_role("button", name="Alert").click()
    page.get_by_role("textbox", name="Address").first.fill(receiver.url)
    page.get_by_role("button", name="Add webhook").click()
    secret = page.get_by_role("dialog").locator("code").inner_text()
    page.get_by_role("button", name="Done").click()
    page.get_by_role("button", name="Send a test").click()
    assert eventually(lambda: receiver.requests)[0].verified(secret)["type"] == "webhook.test"
    company.service.report({"type": "task.failed"})
    expect(page.locator("#webhook")).to_contain_text("1 event since")


def test_home_shows_a_trouble_as_it_begins_and_acts_on_it(company, site, page):
    agent = company.agent()
    company.sign_in(page)
    page.goto(site.url + "/settings/thresholds")
    page.get_by_label("Looping after").fill("2")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Thresholds saved")).to_be_visible()

    with page.expect_response("**/changes"):
        page.goto(site.url)
    agent.report(*[{"type": "lifecycle.wake"}] * 2)
    site.review()
    page.locator("#home-attention").get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Needs attention")).to_have_count(0)
    assert company.owner.get("/agents/designer")["status"] == "paused"
