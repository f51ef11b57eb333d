from litestar import delete, get, patch, post
from litestar.params import FromPath, JSONBody

from wakelog.access import members, membership, sessions
from wakelog.model import limits
from wakelog.model.pages import Page
from wakelog.model.team import Acceptance, Accepted, Invited, Member, MemberChange, NewMember, PasswordChange
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.cookies import session_token
from wakelog.web.visit import Visit


@post("/members")
async def invite_member(request: Visit, data: JSONBody[NewMember]) -> Invited:
    """Add a member. The reply holds their one-time invitation."""
    return await request.write(membership.invite, data, request.site_url)


@get("/members")
async def list_members(
    request: Visit, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Member]:
    return await request.read(members.list_members, limit, cursor)


@get("/members/{id:str}")
async def get_member(request: Visit, id: FromPath[str]) -> Member:
    return await request.read(members.get_member, id)


@patch("/members/{id:str}")
async def change_member(request: Visit, id: FromPath[str], data: JSONBody[MemberChange]) -> Member:
    return await request.write(membership.change, id, data)


@delete("/members/{id:str}")
async def remove_member(request: Visit, id: FromPath[str]) -> None:
    """End their keys, sign-ins and webhooks. Their history stays."""
    await request.write(membership.remove, id)


@post("/members/{id:str}/invitation")
async def invite_member_again(request: Visit, id: FromPath[str]) -> Invited:
    """Replace an invitation that has not been accepted."""
    return await request.write(membership.invite_again, id, request.site_url)


@post("/invitations/accept", public=True, status_code=200)
async def accept_invitation(request: Visit, data: JSONBody[Acceptance]) -> Accepted:
    """Choose a password and get a first key. This needs no credential."""
    return await membership.accept(request.store, data.token, data.password, in_browser=False)


@post("/me/password", status_code=204)
async def change_password(request: Visit, data: JSONBody[PasswordChange]) -> None:
    """Change one's own password, and end one's other sign-ins."""
    await sessions.change_password(request.store, request.caller, data, session_token(request) or "")


routes = [
    invite_member,
    list_members,
    get_member,
    change_member,
    remove_member,
    invite_member_again,
    accept_invitation,
    change_password,
]
