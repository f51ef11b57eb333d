import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from wakelog.storage.settings import Oidc

KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "one"}) for _ in range(2))


class Provider(HTTPServer):
    """Discovery, keys and the token endpoint of an OpenID Connect provider."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.grants = {}

    def approve(self, address, key=KEY, **claims):
        """Where the browser is sent back to, once the person has signed in here."""
        asked = dict(parse_qsl(urlsplit(address).query))
        now = int(time.time())
        usual = {"iss": self.issuer, "aud": asked["client_id"], "sub": "1", "iat": now, "exp": now + 60}
        usual |= {"nonce": asked["nonce"], "email": "Ada@example.com", "email_verified": True}
        self.grants["code", asked["code_challenge"]] = jwt.encode(
            {"alg": "RS256", "kid": "one"}, usual | claims, key
        )
        return f"{asked['redirect_uri']}?code=code&state={asked['state']}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server.issuer
        endpoints = {
            name: f"{issuer}/{name}" for name in ("authorization_endpoint", "token_endpoint", "jwks_uri")
        }
        self.reply({"keys": [KEY.as_dict()]} if self.path == "/jwks_uri" else {"issuer": issuer, **endpoints})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        token = self.server.grants.pop(
            (form["code"], create_s256_code_challenge(form["code_verifier"])), None
        )
        self.reply(
            {"access_token": "a", "token_type": "Bearer", "id_token": token}
            if token
            else {"error": "invalid_grant"}
        )

    def reply(self, document):
        self.send_response(400 if "error" in document else 200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


@pytest.fixture
def provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_the_provider_signs_in_invited_people_and_nobody_else(new_site, provider):
    site = new_site(oidc=Oidc(provider.issuer, "wakelog", "secret"))
    invitation = site.new_company().owner.post("/members", {"email": "ada@example.com"})["link"]
    with httpx.Client(trust_env=False) as browser:

        def come_back(**token):
            there = browser.get(f"{site.url}/sign-in/sso", params={"next": "/team?a=b"}).headers["location"]
            return provider.approve(there, **token)

        assert "single sign-on" in browser.get(f"{site.url}/sign-in").text
        assert "not a member" in browser.get(come_back(email="stranger@example.com")).text
        faults = {"email_verified": False, "key": OTHER_KEY, "aud": "x", "iss": "x", "nonce": "x", "exp": 1}
        for name, value in faults.items():
            assert browser.get(come_back(**{name: value})).status_code == 401, name
        callback = come_back()
        assert "did not start in this browser" in site.http.get(callback).text
        assert browser.get(f"{site.url}/api/v1/me").status_code == 401

        assert browser.get(callback).headers["location"] == "/team?a=b"
        assert browser.get(f"{site.url}/api/v1/me").json()["id"] == "ada"
        assert browser.get(callback).status_code == 401
        assert site.http.get(invitation).status_code == 401
