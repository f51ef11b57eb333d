from playwright.sync_api import expect

from wakelog.access import companies
from wakelog.storage.reader import INSTALL


def test_from_the_setup_link_to_an_invited_colleague_and_their_offboarding(new_site, new_page):
    site, owner, colleague = new_site(), new_page(), new_page()
    owner.goto(f"{site.url}/setup?token={site.run(site.store.write(INSTALL, companies.offer_setup))}")
    for label, text in {"Company": "Acme", "Email": "ada@example.com", "Password": "correct horse"}.items():
        owner.get_by_label(label).fill(text)
    owner.get_by_role("button", name="Create company").click()
    owner.get_by_role("link", name="Team", exact=True).click()

    owner.get_by_role("button", name="Invite").click()
    owner.get_by_label("Email").fill("mia@example.com")
    owner.get_by_label("Name").fill("<b>Mia</b>")
    owner.get_by_role("button", name="Create invitation").click()
    link = owner.locator("dialog[open] code")
    expect(link).to_contain_text("/invitation?token=")
    colleague.goto(link.inner_text())
    owner.get_by_role("button", name="Done").click()
    expect(colleague.get_by_text("Choose a password to join Acme.")).to_be_visible()
    colleague.get_by_label("Password").fill("battery staple")
    colleague.get_by_role("button", name="Join").click()
    expect(owner.locator("#member-mia")).not_to_contain_text("Invited")

    colleague.goto(f"{site.url}/team/keys")
    colleague.get_by_role("button", name="Personal key").click()
    colleague.get_by_label("Name").fill("Laptop")
    colleague.get_by_role("button", name="Create key").click()
    expect(colleague.locator("dialog[open] code")).to_contain_text("WAKELOG_KEY=wl_member_")
    colleague.goto("about:blank")

    owner.get_by_role("link", name="<b>Mia</b>").click()
    owner.get_by_role("switch", name="Activities").uncheck()
    expect(owner.get_by_text("Saved")).to_be_visible()
    owner.reload()
    expect(owner.get_by_role("switch", name="Activities")).not_to_be_checked()
    owner.get_by_role("button", name="Remove from team").click()
    owner.locator("#confirm").get_by_role("button", name="Remove from team").click()
    expect(owner.locator("#members tbody tr")).to_have_count(1)
    colleague.goto(f"{site.url}/team")
    expect(colleague.get_by_role("heading", name="Sign in")).to_be_visible()
