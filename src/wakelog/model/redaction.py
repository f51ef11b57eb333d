"""Takes secrets out of text and events, by known format and by field name, never by entropy."""

from typing import Any, TypeVar

import msgspec
import re2

from wakelog.model.events import Actor, Report, Subject, Usage, encode

R = TypeVar("R", bound=Report)

REDACTED = "[redacted]"

# Compared without case, hyphens or underscores, so `apiKey` and `X-Api-Key` count.
SECRET_FIELDS = (
    "password", "passwd", "pwd", "passphrase", "secret", "token", "authorization", "proxy_authorization",
    "cookie", "set_cookie", "api_key", "x_api_key", "api_secret", "api_token", "access_token", "auth_token",
    "refresh_token", "id_token", "session_token", "bearer_token", "client_secret", "private_key",
    "secret_key", "secret_access_key", "aws_secret_access_key", "aws_session_token",
)  # fmt: skip

TOKEN_FORMATS = {
    "Wakelog keys and links": r"wl_[a-z]{4,10}_[A-Za-z0-9]{32,}",
    "OpenAI and Anthropic keys": r"sk-(?:(?:proj|ant|svcacct|admin|or|lf)-[\w-]{16,}|[A-Za-z0-9]{20,}[\w-]*)",
    "Stripe keys": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "Webhook secrets": r"whsec_[A-Za-z0-9+/=]{24,}",
    "GitHub tokens": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    "GitLab tokens": r"glpat-[\w-]{20,}",
    "Slack tokens": r"x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}",
    "Slack webhook URLs": r"hooks\.slack\.com/services/[A-Za-z0-9/]{20,}",
    "AWS access keys": r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    "Google keys and tokens": r"AIza[\w-]{35}|ya29\.[\w.-]{20,}",
    "Hugging Face tokens": r"hf_[A-Za-z0-9]{30,}",
    "Groq and xAI keys": r"(?:gsk_|xai-)[A-Za-z0-9]{40,}",
    "npm and PyPI tokens": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,}",
    "SendGrid keys": r"SG\.[\w-]{20,}\.[\w-]{20,}",
    "JSON Web Tokens": r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
}

_FIELD = "(?i:" + "|".join(name.replace("_", "[-_]?") for name in SECRET_FIELDS) + ")"
_TOKEN = "|".join(TOKEN_FORMATS.values())
_KEY_START = r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
# A word starts after a non-word, or after an escape that is still spelled out: `\n`, `%3D`.
_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2})"

# In each, group 1 is context that stays and the rest of the match is the secret.
_SECRETS_IN_TEXT = tuple(
    re2.compile(pattern)
    for pattern in (
        rf"(?s)(){_KEY_START}.*?(?:-----END [A-Z ]*-----|$)",
        rf"({_START})(?:{_TOKEN})",
        r"((?i:authorization)\\?[\"']?[ \t]*[:=][ \t]*\\?[\"']?(?i:bearer|basic|token) +)[\w.~+/=-]+",
        r"(\bBearer +)[\w.~+/=-]{20,}",
        rf"({_START}{_FIELD}\\?[\"']? ?[:=] ?\\?\")(?:[^\"\\\n]|\\[^\"])+",
        rf"({_START}{_FIELD}'? ?[:=] ?')[^'\n]+",
        rf"({_START}{_FIELD}=)[^\s&\"'\\=][^\s&\"']*",
    )
)
_URL_PASSWORD = re2.compile(r"(://[^\s/:@\"]*:)[^\s/?#\"]+@")
_IS_SECRET_FIELD = re2.compile(_FIELD).fullmatch

# Runs on encoded JSON, where escapes blur word boundaries, so it asks for none. It only has to miss nothing.
_MAY_HOLD_SECRET = re2.compile(
    rf"{_TOKEN}|{_KEY_START}|Bearer |://[^ /:@]*:[^ /]+@|{_FIELD}[\\\"' t]*[:=]".encode()
).search


def redact_text(text: str) -> str:
    if not _MAY_HOLD_SECRET(encode(text)):
        return text
    text = _URL_PASSWORD.sub(rf"\1{REDACTED}@", text)
    for pattern in _SECRETS_IN_TEXT:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return text


def redact(report: R) -> R:
    """The same report if it holds no secret, else a copy without them."""
    if not _MAY_HOLD_SECRET(encode(report)):
        return report
    return _redact_fields(report)  # type: ignore[no-any-return]


def redact_json(value: Any) -> Any:
    if isinstance(value, str):
        return redact_text(value)
    if isinstance(value, list | tuple):
        return [redact_json(item) for item in value]
    if isinstance(value, dict):
        return _redact_object(value)
    if isinstance(value, Actor | Subject | Usage):
        return _redact_fields(value)
    return value


def _redact_fields(struct: msgspec.Struct) -> Any:
    fields = {name: redact_json(value) for name, value in msgspec.structs.asdict(struct).items()}
    return msgspec.structs.replace(struct, **fields)


def _redact_object(members: dict[str, Any]) -> dict[str, Any]:
    clean: dict[str, Any] = {}
    for position, (name, value) in enumerate(members.items()):
        clean_name = redact_text(name)
        if clean_name != name and clean_name in clean:
            clean_name += f" {position}"
        holds_secret = _IS_SECRET_FIELD(name) and value is not None and not isinstance(value, bool)
        clean[clean_name] = REDACTED if holds_secret else redact_json(value)
    return clean
