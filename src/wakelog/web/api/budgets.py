from litestar import delete, get, patch, post
from litestar.params import FromPath, FromQuery, JSONBody

from wakelog.fleet.money import budgets
from wakelog.model import limits
from wakelog.model.budgets import Budget, BudgetChange, NewBudget, TopUp
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/budgets")
async def create_budget(request: Visit, data: JSONBody[NewBudget]) -> Budget:
    """Limit what an agent, a team or the company spends in a period."""
    return await request.write(budgets.create, data)


@get("/budgets")
async def list_budgets(
    request: Visit,
    agent: FromQuery[str | None] = None,
    team: FromQuery[str | None] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Budget]:
    """Budgets, each with its spend in the current period."""
    return await request.read(budgets.list_budgets, agent=agent, team=team, limit=limit, cursor=cursor)


@get("/budgets/{id:str}")
async def get_budget(request: Visit, id: FromPath[str]) -> Budget:
    return await request.read(budgets.get, id)


@patch("/budgets/{id:str}")
async def change_budget(request: Visit, id: FromPath[str], data: JSONBody[BudgetChange]) -> Budget:
    """Holds follow the new terms at once."""
    return await request.write(budgets.change, id, data)


@post("/budgets/{id:str}/top-up", status_code=200)
async def top_up_budget(request: Visit, id: FromPath[str], data: JSONBody[TopUp]) -> Budget:
    """Raise the limit until the period ends. The hold is lifted if the spend is then under it."""
    return await request.write(budgets.top_up, id, data)


@delete("/budgets/{id:str}")
async def delete_budget(request: Visit, id: FromPath[str]) -> None:
    """Its holds end with it."""
    await request.write(budgets.delete, id)


routes = [create_budget, list_budgets, get_budget, change_budget, top_up_budget, delete_budget]
