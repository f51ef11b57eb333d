"""The pages before sign-in: signing in, setting up, and accepting an invitation."""

import re
from collections.abc import Awaitable
from datetime import timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from litestar import Response, get, post
from litestar.params import FromQuery
from litestar.response import Redirect

from wakelog.access import companies, membership, passwords, sessions, tokens
from wakelog.access.members import present
from wakelog.access.secrets import new_secret
from wakelog.model.problems import Problem, Unauthenticated
from wakelog.storage.reader import INSTALL
from wakelog.web.cookies import private_cookie, session_cookie, session_token
from wakelog.web.refusals import headers_for
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

if TYPE_CHECKING:
    from wakelog.access.oidc import Provider

_CALLBACK = "/sign-in/sso/callback"
_ATTEMPT, _ATTEMPT_LASTS = "wakelog_sign_on", timedelta(minutes=10)
# A second slash or a backslash would lead to another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")

Form = dict[str, str]


@get("/sign-in", public=True)
async def sign_in_page(request: Visit, next: FromQuery[str] = "/") -> Response[Any]:
    return await _page(request, "sign_in", {"next": next})


@post("/sign-in", public=True)
async def sign_in(request: Visit) -> Response[Any]:
    form = await _form(request, "email", "password", "next")
    address = request.client.host if request.client else ""
    return await _enter(
        request, "sign_in", form, sessions.sign_in(request.store, form["email"], form["password"], address)
    )


@get("/sign-in/link", public=True)
async def follow_link(
    request: Visit, token: FromQuery[str] = "", next: FromQuery[str] = "/"
) -> Response[Any]:
    return await _enter(request, "sign_in", {"next": next}, sessions.follow_link(request.store, token))


@get("/sign-in/sso", public=True)
async def start_single_sign_on(request: Visit, next: FromQuery[str] = "/") -> Redirect:
    attempt = new_secret("attempt")
    address = await _provider(request).address(attempt, request.site_url + _CALLBACK)
    kept = private_cookie(request, _ATTEMPT, f"{attempt}.{quote(next, safe='')}", _ATTEMPT_LASTS)
    return Redirect(address, status_code=303, cookies=[kept])


@get(_CALLBACK, public=True)
async def finish_single_sign_on(request: Visit) -> Response[Any]:
    attempt, _, next = request.cookies.get(_ATTEMPT, "").partition(".")
    state, code, error = (request.query_params.get(name, "") for name in ("state", "code", "error"))

    async def session() -> str:
        if error:
            raise Unauthenticated("The provider did not sign you in.")
        email = await _provider(request).email(attempt, request.site_url + _CALLBACK, state, code)
        return await sessions.sign_in_vouched(request.store, email)

    return await _enter(request, "sign_in", {"next": unquote(next)}, session())


@post("/sign-out")
async def sign_out(request: Visit) -> Redirect:
    await request.store.write(request.caller.company, sessions.sign_out, session_token(request) or "")
    return Redirect("/sign-in", status_code=303, cookies=[session_cookie(request, None)])


@get("/setup", public=True)
async def setup_page(request: Visit, token: FromQuery[str] = "") -> Response[Any]:
    return await _page(request, "setup", {"token": token})


@post("/setup", public=True)
async def set_up(request: Visit) -> Response[Any]:
    form = await _form(request, "token", "company", "name", "email", "password")

    async def session() -> str:
        await request.store.read(INSTALL, tokens.require, "setup", form["token"])
        password_hash = await passwords.hash_password(form["password"])
        founding = companies.Founding(form["company"], form["email"], form["name"], password_hash)
        return (await request.store.write(INSTALL, companies.set_up, form["token"], founding)).secret

    return await _enter(request, "setup", form, session())


@get("/invitation", public=True)
async def invitation_page(request: Visit, token: FromQuery[str] = "") -> Response[Any]:
    return await _page(request, "invitation", {"token": token})


@post("/invitation", public=True)
async def join(request: Visit) -> Response[Any]:
    form = await _form(request, "token", "password")

    async def session() -> str:
        return (await membership.accept(request.store, form["token"], form["password"], in_browser=True)).key

    return await _enter(request, "invitation", form, session())


def _provider(request: Visit) -> "Provider":
    from wakelog.access.oidc import Provider

    return request.store.part(Provider)


async def _form(request: Visit, *names: str) -> Form:
    sent = await request.form()
    return {name: str(sent.get(name, "")) for name in names}


async def _enter(request: Visit, page: str, form: Form, session: Awaitable[str]) -> Response[Any]:
    """Go on with the new session, or show the form again with the reason why not."""
    try:
        cookie = session_cookie(request, await session)
    except Problem as problem:
        response = await _page(request, page, form, problem)
        response.headers.update(headers_for(problem))
        return response
    wanted = form.get("next", "")
    return Redirect(wanted if _OWN_PATH.fullmatch(wanted) else "/", status_code=303, cookies=[cookie])


async def _page(request: Visit, page: str, form: Form, problem: Problem | None = None) -> Response[Any]:
    store, context = request.store, dict[str, Any]()
    if page == "sign_in":
        context["is_set_up"] = await store.read(INSTALL, companies.any_exist)
        context["has_provider"] = store.settings.oidc is not None
    elif page == "setup":
        await store.read(INSTALL, tokens.require, "setup", form["token"])
    else:
        invitation = await store.read(INSTALL, tokens.require, "invitation", form["token"])
        context["member"] = await store.read(invitation.company, present, invitation.member)
        context["company"] = await store.read(invitation.company, companies.name_of)
    status = problem.status if problem else 200
    return render(
        f"gate/{page}.html", None, status_code=status, form=form, error=problem and problem.detail, **context
    )


routes = [
    sign_in_page,
    sign_in,
    follow_link,
    start_single_sign_on,
    finish_single_sign_on,
    sign_out,
    setup_page,
    set_up,
    invitation_page,
    join,
]
