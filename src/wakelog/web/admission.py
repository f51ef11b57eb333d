"""What every request passes before its handler: who is asking, and whether the request is well formed.

Nothing is open without a credential unless its handler says `public=True`.
An API handler with no `data` takes no fields unless it says `own_body=True`, and reads the body itself.
"""

import hmac
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from litestar.params import QueryParameter
from litestar.types import ASGIApp, Receive, Scope, Send

from wakelog.access.credentials import Credential, Credentials
from wakelog.model.problems import BadInput, Forbidden, Unauthenticated
from wakelog.web.cookies import session_token
from wakelog.web.visit import Visit

API = "/api/v1"

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def admission(app: ASGIApp) -> ASGIApp:
    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        request = Visit(scope, receive, send)
        scope["path_params"] = {name: unquote(str(value)) for name, value in scope["path_params"].items()}
        if not scope["route_handler"].opt.get("public"):
            await _authenticate(request)
        elif request.method not in _SAFE_METHODS:
            _refuse_other_sites(request)
        if b"%00" in scope["query_string"] or "%00" in scope["path"]:
            raise BadInput("The address holds a NUL character.")
        if scope["query_string"] and scope["path"].startswith(API):
            scope["query_string"] = _checked_parameters(scope)
        if request.method not in _SAFE_METHODS and scope["path"].startswith(API):
            await _refuse_unread_fields(request)
        await app(scope, receive, send)

    return admit


def bearer(authorization: str) -> Credential:
    scheme, _, key = authorization.partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        raise Unauthenticated("Send a key as `Authorization: Bearer KEY`, or sign in.")
    return Credential(key.strip())


async def _authenticate(request: Visit) -> None:
    authorization = request.headers.get("authorization", "")
    token = None if authorization else session_token(request)
    credential = Credential(token, in_browser=True) if token else bearer(authorization)
    caller = await request.store.part(Credentials).identify(credential)
    request.scope["auth"], request.scope["user"] = credential, caller
    if token and request.method not in _SAFE_METHODS:
        proof = request.headers.get("x-csrf-token", "")
        if not proof and request.content_type[0] == "application/x-www-form-urlencoded":
            proof = str((await request.form()).get("csrf", ""))
        if not hmac.compare_digest(proof.encode(), caller.csrf.encode()):
            raise Forbidden("This request lacks the page's CSRF token. Reload the page and try again.")


def _refuse_other_sites(request: Visit) -> None:
    """Before sign-in there is no CSRF token, so go by what the browser says of the form's page."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    own = (request.headers.get("host"), urlsplit(request.site_url).netloc)
    if site not in ("same-origin", "none") if site else origin and origin.partition("://")[2] not in own:
        raise Forbidden("This form was sent from another site.")


async def _refuse_unread_fields(request: Visit) -> None:
    """Otherwise a `dry_run` that the route does not have would be ignored, and the work done."""
    if request.route_handler.parsed_data_field or request.route_handler.opt.get("own_body"):
        return
    with suppress(msgspec.DecodeError):
        if fields := msgspec.json.decode(await request.body(), type=dict[str, msgspec.Raw]):
            raise BadInput(f"Unknown field {next(iter(fields))[:64]!r}. This route takes none.")


def _checked_parameters(scope: Scope) -> bytes:
    """The query string without its blank parameters, which mean the same as absent ones."""
    known, given, filled = _parameters_of(scope["route_handler"]), set(), []
    for pair in filter(None, scope["query_string"].split(b"&")):
        escaped, _, value = pair.partition(b"=")
        if (name := unquote(escaped)) not in known:
            nearest = get_close_matches(name[:64], known, n=1)
            hint = (
                f"Did you mean {nearest[0]}?"
                if nearest
                else f"This route takes: {', '.join(known) or 'none'}."
            )
            raise BadInput(f"Unknown parameter {name[:64]!r}. {hint}")
        if name in given:
            raise BadInput(f"The parameter {name} is given more than once.")
        given.add(name)
        # A bare `?import` is not dropped but refused, because it looks like a flag that is on.
        if value or pair == escaped:
            filled.append(pair)
    return b"&".join(filled)


@cache
def _parameters_of(handler: Any) -> list[str]:
    declared = (
        (name, field.kwarg_definition) for name, field in handler.parsed_fn_signature.parameters.items()
    )
    return [kind.name or name for name, kind in declared if isinstance(kind, QueryParameter)]
