import pytest
from playwright.sync_api import expect

import wakelog


@pytest.fixture
def designer(company):
    return company.agent("designer", team="growth", name="Dee")


@pytest.fixture
def agent(site, designer):
    with wakelog.Agent(site.url, designer.key) as agent:
        yield agent


def test_a_person_answers_on_a_phone_and_on_home_while_the_agent_waits(site, company, agent, new_page):
    phone, desk = new_page(viewport={"width": 375, "height": 667}, has_touch=True), new_page()
    for page, path in ((phone, "/approvals"), (desk, "/")):
        company.sign_in(page)
        page.goto(site.url + path)
    refund = agent.ask("Refund <b>order</b> 5521?", detail="It broke. " * 200)
    phone.get_by_label("Reason").fill("Too much")
    phone.get_by_label("Reason").press("Enter")
    deploy = agent.ask("Deploy 4.2?")
    expect(phone.get_by_role("article")).to_have_count(2)
    assert phone.evaluate("document.documentElement.scrollWidth") == 375

    phone.get_by_role("article", name="Refund <b>order</b>").get_by_role("button", name="Deny").tap()
    assert (refund.wait(20).status, refund.reason) == ("denied", "Too much")
    expect(desk.get_by_role("article")).to_have_count(1)
    expect(phone.get_by_label("Reason")).to_have_value("")
    desk.get_by_role("button", name="Approve").click()
    assert deploy.wait(20).approved
    expect(phone.get_by_text("Nobody is waiting")).to_be_visible()
    phone.get_by_role("link", name="History").tap()
    expect(phone.get_by_role("article").last).to_contain_text("Too much")


def test_an_agent_overspends_is_paused_is_topped_up_and_resumes(site, company, agent, page):
    company.sign_in(page)
    page.goto(site.url + "/spend/budgets")
    page.get_by_text("New budget").click()
    page.get_by_role("button", name="For an agent").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Agent", exact=True).fill("designer")
    dialog.get_by_label("Limit in dollars").fill("1.00")
    dialog.get_by_role("button", name="Set budget").click()
    expect(page.locator(".budget")).to_contain_text("$0.00 of $1.00")

    with agent.run() as run:
        run.usage(model="gpt-4o", input_tokens=400_000, output_tokens=20_000)
    expect(page.locator(".budget")).to_contain_text("Paused")
    with pytest.raises(wakelog.Held), agent.run():
        pass

    page.get_by_role("link", name="Top up").click()
    expect(page.get_by_label("Amount in dollars")).to_have_value("0.45")
    page.get_by_role("button", name="Top up").click()
    expect(page.get_by_text("with $0.45 topped up")).to_be_visible()
    with agent.run():
        pass

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Limit in dollars").fill("20")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("$20.00 each month")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No budgets yet")).to_be_visible()


def test_an_unpriced_model_gets_a_price_and_its_figure_leads_to_its_events(site, company, designer, page):
    used = {"type": "run.usage", "usage": {"model": "own/llama", "input_tokens": 2_000_000}}
    designer.report(used)
    company.sign_in(page)
    page.goto(site.url + "/spend")
    page.get_by_role("link", name="Set prices").click()
    page.get_by_role("button", name="Set price").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Input", exact=True).fill("0.075")
    dialog.get_by_label("Output").fill("0.3")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="own/llama")).to_contain_text("$0.075")

    page.goto(site.url + "/spend")
    designer.report(used, {"type": "task.started"})
    page.locator("#by-agent").get_by_role("link", name="$0.15").click()
    expect(page.get_by_text("tokens of own/llama")).to_have_count(2)
    expect(page.get_by_text("task.started")).to_have_count(0)
