import json

import pytest

from wakelog.model.events import Report
from wakelog.model.redaction import redact, redact_text

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2" * 9
PRIVATE_KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (f"use {TOKEN}.", "use [redacted]."),
        (f"a\n{TOKEN} {TOKEN}", "a\n[redacted] [redacted]"),
        ("key sk-ant-api03-" + "x" * 40, "key [redacted]"),
        ("sk-proj-" + "x_" * 20, "[redacted]"),
        ("AKIA" + "A" * 16, "[redacted]"),
        ("wl_agent_" + "0f" * 20, "[redacted]"),
        (f"before {PRIVATE_KEY} after", "before [redacted] after"),
        ("postgres://app:p@ss@db.example/x", "postgres://app:[redacted]@db.example/x"),
        ("https://x.example/?api_key=abc123&page=2", "https://x.example/?api_key=[redacted]&page=2"),
        ("Authorization: Bearer abc", "Authorization: Bearer [redacted]"),
        ('got {"password": "hunter2", "a": 1}', 'got {"password": "[redacted]", "a": 1}'),
    ],
)
def test_a_secret_is_replaced_once_and_for_all(text, clean):
    assert redact_text(text) == clean
    assert redact_text(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "vault/legal/signing",
        "task-0123456789abcdefghijklmnop risk-assessmentforthequarterlyreport",
        "max_tokens=100 input_tokens: 5",
        "The password was reset. Token: expired",
        "https://example.com:8443/a@b",
    ],
)
def test_what_only_looks_random_stays(text):
    assert redact_text(text) == text


def test_whole_field_names_hide_their_values_at_any_depth():
    payload = {
        "a": [{"Password": "x", "apiKey": {"v": 1}}],
        "input_tokens": 5,
        "credential": "vault/a",
        TOKEN: 1,
    }
    assert redact(Report(type="a.b", payload=payload)).payload == {
        "a": [{"Password": "[redacted]", "apiKey": "[redacted]"}],
        "input_tokens": 5,
        "credential": "vault/a",
        "[redacted]": 1,
    }


def test_a_token_reaches_no_file_log_or_reply(new_site, caplog):
    site = new_site()
    company = site.new_company()
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in TOKEN)
    good = [
        {"type": "a.b", "agent": TOKEN, "task": "t", "task_title": TOKEN, "usage": {"input_tokens": 7}},
        {
            "type": "approval.requested",
            "payload": {"a": [{"url": f"https://u:{TOKEN}@x.example", "error": f"bad {TOKEN}"}]},
        },
    ]
    bad = [
        {"type": TOKEN},
        {"type": "a.b", TOKEN: 1},
        {"type": "a.b", "id": TOKEN},
        {"actor": {"kind": TOKEN}},
    ]
    replies = [
        company.service.request("POST", "/events", good + bad),
        company.service.request("POST", "/events", content=f'{{"type": "a.b", "note": "{escaped}"}}'),
        company.owner.request("GET", "/events", q=f"{TOKEN} OR approval"),
        company.owner.request("GET", "/events", q=f"since:{TOKEN}"),
        company.owner.request("GET", f"/events/{TOKEN}"),
        company.owner.request("POST", "/members", {TOKEN: TOKEN}),
        company.owner.request("GET", "/events"),
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 400, 404, 400, 200]
    assert company.owner.search("tokens:7")[0]["usage"]["input_tokens"] == 7
    files = b"".join(path.read_bytes() for path in site.settings.data.rglob("*") if path.is_file())
    seen = json.dumps([reply.text for reply in replies]) + caplog.text + files.decode("latin-1")
    assert TOKEN[4:].lower() not in seen.lower()
