import json

import httpx

from tests.support.site import Api
from wakelog.access import sessions

PASSWORD = "correct horse battery staple"


def behind(new_node, new_proxy, *options):
    node = new_node(*options)
    key = node.init().key
    proxy = new_proxy(node.start())
    return proxy, Api(proxy, key)


def invite(owner):
    return owner.post("/members", {"email": "mia@example.com", "name": "Mia", "role": "member"})


def test_with_no_option_links_cookies_streams_and_large_requests_are_right(new_node, new_proxy):
    proxy, owner = behind(new_node, new_proxy)
    invited = invite(owner)
    assert invited["link"].startswith(f"{proxy.url}/invitation?")
    assert proxy.http.get(invited["link"]).status_code == 200
    form = {"token": invited["invitation"], "password": PASSWORD}
    joined = proxy.http.post(f"{proxy.url}/invitation", data=form, headers={"Origin": proxy.url})
    assert {"secure", "httponly"} <= set(joined.headers["set-cookie"].lower().split("; "))
    home = proxy.http.get(proxy.url)
    assert (home.status_code, "http://127.0.0.1" in home.text) == (200, False)

    with owner.stream(q="type:a.b") as stream:
        owner.report({"type": "a.b", "id": "with/slash"})
        arrived = next(line for line in stream.iter_lines() if line.startswith("data:"))
    assert json.loads(arrived.removeprefix("data:")) == owner.get("/events/with%2Fslash")
    assert owner.report(*[{"type": "c.d", "note": "word " * 20_000}] * 15)["accepted"] == 15
    assert "/invitation" in proxy.log.read_text()
    assert invited["invitation"] not in proxy.log.read_text()


def test_a_proxy_that_is_not_trusted_is_not_believed(new_node, new_proxy):
    _, owner = behind(new_node, new_proxy, "--trusted-proxies", "127.0.0.9")
    assert invite(owner)["link"].startswith("http://")


def test_the_public_url_decides_links_and_cookies_whatever_the_proxy_says(new_node):
    node = new_node("--public-url", "https://Log.example.com/")
    owner = node.init()
    node.start()
    invited = invite(owner)
    assert invited["link"].startswith("https://log.example.com/invitation?")
    joined = node.http.post(
        f"{node.url}/invitation", data={"token": invited["invitation"], "password": PASSWORD}
    )
    assert "; secure" in joined.headers["set-cookie"].lower()


def test_one_address_that_fails_to_sign_in_locks_out_no_other(new_site, new_proxy, monkeypatch):
    site = new_site()
    site.new_company()
    proxy = new_proxy(site)
    monkeypatch.setattr(sessions, "TRIES_FROM_AN_ADDRESS", 1)

    def sign_in(address):
        with httpx.Client(transport=httpx.HTTPTransport(verify=proxy.trust, local_address=address)) as client:
            form = {"email": "nobody@example.com", "password": PASSWORD}
            return client.post(f"{proxy.url}/sign-in", data=form, headers={"X-Forwarded-For": "127.0.0.3"})

    assert [sign_in(address).status_code for address in ("127.0.0.2", "127.0.0.2", "127.0.0.1")] == [
        401,
        429,
        401,
    ]
