from litestar import get, patch, post
from litestar.params import FromPath, JSONBody

from wakelog.fleet.agents import teams
from wakelog.model import limits
from wakelog.model.agents import Merger, NewTeam, Team, TeamChanges
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/teams")
async def create_team(request: Visit, data: JSONBody[NewTeam]) -> Team:
    """Create a team of agents."""
    return await request.write(teams.create, data)


@get("/teams")
async def list_teams(request: Visit, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None) -> Page[Team]:
    """The teams of agents, by id."""
    return await request.read(teams.list_teams, limit=limit, cursor=cursor)


@patch("/teams/{id:str}")
async def reorganize_team(request: Visit, id: FromPath[str], data: JSONBody[TeamChanges]) -> Team:
    """Rename a team, or move agents into and out of it."""
    return await request.write(teams.reorganize, id, data)


@post("/teams/{id:str}/merge", status_code=200)
async def merge_team(request: Visit, id: FromPath[str], data: JSONBody[Merger]) -> Team:
    """Move a team's agents into another, and end it. The reply is the team that remains."""
    return await request.write(teams.merge, id, data.into)


routes = [create_team, list_teams, reorganize_team, merge_team]
