"""Runs the demo from start to end."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack, suppress
from random import Random
from typing import Any

import typer

from wakelog import AsyncAgent, AsyncClient, Unauthenticated
from wakelog.cli.demo import cast, company, spender
from wakelog.cli.demo.office import VISITORS_DOING, Office
from wakelog.cli.demo.receiver import receiving
from wakelog.cli.demo.stage import Stage, staged
from wakelog.cli.demo.worker import ToolError, Worker
from wakelog.cli.terminal import remark, say

WELCOME = """
{company} is at work: {agents} simulated agents, and {events:,} events of history.
Open this link to sign in as its owner:

  {link}

It works once. Afterwards, sign in as {email} with the password {password}

Things to try:
  Approvals   Refunds wants to refund order 5521, and waits for your answer.
  Spend       Market scout is overspending, and will be paused until you top it up.
  Chat        Write to an agent, and press Refresh on one of its activities.
  Activity    Search for: agent:designer category:approval status:denied since:7d

Or from another shell:
  export WAKELOG_URL={url} WAKELOG_KEY={key}
  wakelog tail category:task

Ctrl-C stops the demo and deletes its data. Until then, its webhook receiver reports here.
"""


async def run_until_stopped(port: int) -> None:
    _quieten_the_client()
    show = asyncio.create_task(_run(port))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Once only: a second Ctrl-C must not cut the cleaning short.
        asyncio.get_running_loop().add_signal_handler(number, lambda: show.cancelling() or show.cancel())
    with suppress(asyncio.CancelledError):
        await show
    remark("The demo has stopped, and its data is deleted.")


async def _run(port: int) -> None:
    remark(f"Setting up {cast.COMPANY}…")
    async with AsyncExitStack() as stack:
        receiver = stack.enter_context(receiving(_tell_of_delivery))
        stage = await stack.enter_async_context(staged(port))
        owner = await stack.enter_async_context(AsyncClient(stage.url, stage.key))
        people: dict[str, AsyncClient] = {}
        for email in cast.COLLEAGUES:
            id, key = await company.invite(owner, email)
            people[id] = await stack.enter_async_context(AsyncClient(stage.url, key))
        await company.create_teams(owner)
        crew: dict[str, Worker] = {}
        dice = Random(7)
        for id in cast.AGENTS:
            agent = await stack.enter_async_context(AsyncAgent(stage.url, await company.hire(owner, id)))
            crew[id] = (spender.Spender if id == spender.AGENT else Worker)(id, agent, crew, dice)
        events = await company.import_history(owner, [stage.owner, cast.MANAGER, cast.SUPPORTER])
        await company.set_rules(owner, receiver)
        for id in crew:
            await company.post(owner, f"/agents/{id}/start")
        office = Office(people, stage.owner, crew, dice)
        await office.open()
        _welcome(stage, events)
        async with asyncio.TaskGroup() as tasks:
            for worker in crew.values():
                tasks.create_task(_serve(worker))
            tasks.create_task(office.keep_working())
            tasks.create_task(company.tidy_up(owner, people[cast.MANAGER]))


def _welcome(stage: Stage, events: int) -> None:
    facts = {"company": cast.COMPANY, "agents": len(cast.AGENTS), "events": events, "email": cast.OWNER}
    typer.echo(WELCOME.format(link=typer.style(stage.sign_in_link, bold=True), **facts, **stage._asdict()))


async def _serve(worker: Worker) -> None:
    # The visitor may retire it.
    with suppress(Unauthenticated):
        await worker.agent.serve(worker.handle)


def _tell_of_delivery(message: Any) -> None:
    say(f"webhook, signature verified: {message['type']:<19} {message['text']}")


def _quieten_the_client() -> None:
    """Holds, mishaps and what the visitor does are part of the show. Any other failure is printed."""

    def is_fault(record: logging.LogRecord) -> bool:
        planned = record.exc_info and isinstance(record.exc_info[1], (ToolError, *VISITORS_DOING))
        return record.levelno >= logging.ERROR and not planned

    logging.getLogger("wakelog").addFilter(is_fault)
