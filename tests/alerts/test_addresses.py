"""Verdicts on other addresses are tested as text. Requests go only to the tests' own receivers."""

import asyncio
import socket
import ssl
from dataclasses import replace
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from wakelog.fleet.alerts import sending
from wakelog.fleet.alerts.addresses import is_permitted, shown, usual_format
from wakelog.model.times import system_clock

PRIVATE = """
    127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 192.0.0.192
    168.63.129.16 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 fec0::1
    ff0e::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001:0:1::1 2001:db8::1
"""


def test_only_public_addresses_pass():
    assert [address for address in PRIVATE.split() if is_permitted(address, ())] == []
    for address in ("8.8.8.8", "172.32.0.1", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"):
        assert is_permitted(address, ()), address


def test_an_allowed_network_opens_itself_and_no_more():
    verdicts = {"10.1.2.3": True, "::ffff:10.1.2.3": True, "fd00::1": True, "10.2.0.1": False, "::1": False}
    assert {address: is_permitted(address, ("10.1.0.0/16", "fd00::/64")) for address in verdicts} == verdicts


def test_what_may_be_secret_in_an_address_is_not_shown():
    slack = "https://HOOKS.slack.com/triggers/T1/2/abc"
    assert (usual_format(slack), shown(slack, "json")) == ("slack", "https://hooks.slack.com/…")
    assert shown("https://example.com:8443/in?code=abc#x", "json") == "https://example.com:8443/in?…"


def test_loopback_is_refused_in_any_spelling_unless_it_is_allowed(new_site, receiver):
    owner = new_site().new_company().owner
    for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"):
        url = receiver.url.replace("127.0.0.1", host)
        assert "WAKELOG_WEBHOOK_ALLOW" in owner.refused(400, "POST", "/webhooks", {"url": url})


def test_each_try_checks_the_address_again(new_site, receiver):
    site = new_site(webhook_allow=("127.0.0.1/32",))
    owner = site.new_company().owner
    hook = owner.post("/webhooks", {"url": receiver.url})
    site.settings = replace(site.settings, webhook_allow=())
    site.restart()
    assert "private address" in owner.post(f"/webhooks/{hook['id']}/test")["error"]
    assert receiver.requests == []


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A receiver's side of TLS, with a certificate for `receiver.test` that the server trusts."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=receiver.test")
    day, now = timedelta(days=1), system_clock()
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("receiver.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "receiver.pem").write_bytes(
        certificate.public_bytes(pem) + key.private_bytes(pem, *plain)
    )
    monkeypatch.setattr(sending, "_trust", lambda: ssl.create_default_context(cafile=file))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


def test_it_connects_to_the_address_that_it_checked_and_verifies_the_name(
    company, new_receiver, tls, monkeypatch
):
    receiver, lookups = new_receiver(tls), []

    async def look_up(loop, host, port, **options):
        lookups.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port or 0))]

    def outcome(host):
        hook = company.owner.post(
            "/webhooks", {"url": f"https://{host}:{receiver.server_port}/", "q": "id:none"}
        )
        lookups.clear()
        return company.owner.post(f"/webhooks/{hook['id']}/test")

    monkeypatch.setattr(asyncio.BaseEventLoop, "getaddrinfo", look_up)
    assert outcome("receiver.test")["delivered"]
    assert [host for host in lookups if host != "127.0.0.1"] == ["receiver.test"]
    assert receiver.requests[0].headers["host"] == f"receiver.test:{receiver.server_port}"
    assert "certificate" in outcome("other.test")["error"]
