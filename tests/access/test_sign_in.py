import re
from functools import partial

import httpx
import pytest

from wakelog.access import companies, sessions
from wakelog.storage.reader import INSTALL

PASSWORD = "correct horse"


@pytest.fixture
def visitor():
    with httpx.Client(trust_env=False, verify=False) as client:
        yield client


def sign_in(visitor, company, password=PASSWORD, **more):
    return visitor.post(
        f"{company.site.url}/sign-in", data={"email": company.email, "password": password, **more}
    )


def csrf_of(visitor, site):
    return re.search(r'name="csrf" content="(\w+)"', visitor.get(f"{site.url}/team").text)[1]


def test_the_setup_link_works_once_and_never_reopens(new_site, visitor):
    site = new_site()
    token = site.run(site.store.write(INSTALL, companies.offer_setup))
    form = {"token": token, "company": "Acme", "email": "ada@example.com", "password": PASSWORD}
    assert visitor.post(f"{site.url}/setup", data=form | {"token": "guess"}).status_code == 401
    assert "not an address" in visitor.post(f"{site.url}/setup", data=form | {"email": "ada"}).text
    assert visitor.post(f"{site.url}/setup", data=form).status_code == 303
    assert visitor.get(f"{site.url}/api/v1/me").json()["role"] == "owner"
    assert visitor.post(f"{site.url}/setup", data=form).status_code == 401
    assert site.run(site.store.write(INSTALL, companies.offer_setup)) is None


def test_signing_in_leads_back_to_the_page_but_never_to_another_site(site, company, visitor):
    company.owner.post("/me/password", {"password": PASSWORD})
    assert visitor.get(f"{site.url}/team?a=b").headers["location"] == "/sign-in?next=%2Fteam%3Fa%3Db"
    assert sign_in(visitor, company, "wrong password").status_code == 401
    for wanted, location in ("/team?a=b", "/team?a=b"), ("//evil.example", "/"), ("/\\evil.example", "/"):
        response = sign_in(visitor, company, next=wanted)
        assert response.headers["location"] == location
    assert {"httponly", "samesite=lax"} <= set(response.headers["set-cookie"].lower().split("; "))


def test_guessing_is_throttled(site, company, visitor, monkeypatch):
    monkeypatch.setattr(sessions, "TRIES_FOR_AN_EMAIL", 2)
    company.owner.post("/me/password", {"password": PASSWORD})
    assert [sign_in(visitor, company, "wrong password").status_code for _ in range(3)] == [401, 401, 429]
    assert 0 < int(sign_in(visitor, company).headers["retry-after"]) <= 300
    site.clock.advance(minutes=5)
    assert sign_in(visitor, company).status_code == 303


def test_a_browser_changes_nothing_without_its_csrf_token(site, company, visitor):
    visitor.cookies.set(*company.cookie())
    events, csrf = f"{site.url}/api/v1/events", csrf_of(visitor, site)
    assert visitor.post(events, json={"type": "a.b"}).status_code == 403
    assert visitor.post(events, json={"type": "a.b"}, headers={"X-CSRF-Token": "x"}).status_code == 403
    assert visitor.post(events, json={"type": "a.b"}, headers={"X-CSRF-Token": csrf}).status_code == 200
    for foreign in {"Origin": "https://evil.example"}, {"Sec-Fetch-Site": "cross-site"}:
        assert visitor.post(f"{site.url}/sign-in", headers=foreign).status_code == 403
    assert visitor.post(f"{site.url}/sign-out", data={"csrf": csrf}).status_code == 303
    assert visitor.get(events).status_code == 401


def test_a_login_link_has_the_public_address_or_says_that_it_guessed(site, company, wakelog):
    link = partial(wakelog, "login-link", company.email, data=str(site.settings.data), db=site.settings.db)
    public = link(public_url="https://log.example.com", url=site.url)
    assert (public.out.startswith("https://log.example.com/sign-in/link?"), public.err) == (True, "")
    assert "If the server is not at" in link().err


def test_a_login_link_lets_a_locked_out_member_choose_a_password(site, company, visitor, as_):
    company.owner.post("/me/password", {"password": "forgotten one"})
    company.owner.refused(403, "POST", "/me/password", {"password": PASSWORD})
    elsewhere = {"Cookie": "=".join(company.cookie())}
    storage = ["--data", str(site.settings.data), *(["--db", site.settings.db] if site.settings.db else [])]
    link = as_(company.owner)("login-link", company.email, *storage).out.strip()
    assert [visitor.get(link).status_code for _ in range(2)] == [303, 401]
    headers = {"X-CSRF-Token": csrf_of(visitor, site)}
    visitor.post(f"{site.url}/api/v1/me/password", json={"password": PASSWORD}, headers=headers)
    assert visitor.get(f"{site.url}/api/v1/me").status_code == 200
    assert site.http.get(f"{site.url}/api/v1/me", headers=elsewhere).status_code == 401
    assert sign_in(visitor, company).status_code == 303
    assert len(company.owner.search("type:admin.login_link_created is:audit")) == 1
