"""The agent that overspends: its first job is far dearer than its budget."""

import asyncio
from datetime import timedelta
from decimal import Decimal
from typing import Any

from wakelog import AsyncActivity, Conflict, Held, Item
from wakelog.cli.demo.worker import Worker

AGENT = "scout"
BUDGET_USD = 5
TITLE = "Crawl every competitor's catalogue"
SHOPS = 7
DEAR: dict[str, Any] = {"input_tokens": 190_000, "output_tokens": 6_000, "cost_usd": Decimal("1.10")}
CHEAP = {"input_tokens": 9_000, "output_tokens": 400, "cost_usd": Decimal("0.011")}


class Spender(Worker):
    shops_done = 0

    @property
    def free(self) -> bool:
        return self.shops_done == SHOPS and super().free

    async def handle(self, item: Item) -> None:
        if self.shops_done < SHOPS:
            activity = await self.agent.activity(TITLE, id="crawl", origin="scheduled_task")
            try:
                await self._crawl(activity)
            except Held:
                await activity.wait("approval", check_in=timedelta(hours=4), note="My budget is used up.")
                raise
            except Conflict:
                # The visitor has cancelled the activity.
                self.shops_done = SHOPS
        await super().handle(item)

    async def _crawl(self, activity: AsyncActivity) -> None:
        """A run that starts during the hold raises `Held`. The inbox item then comes back afterwards."""
        model, usage = ("small", CHEAP) if self.shops_done else ("large", DEAR)
        if activity.status == "waiting":
            await activity.resume("Carrying on, with a cheaper model.")
        async with self.agent.task(TITLE, id="task_crawl") as task:
            while self.shops_done < SHOPS:
                async with task.run() as run:
                    await asyncio.sleep(0.8)
                    run.tool_call("browser", ms=800)
                    run.usage(model, **usage)
                self.shops_done += 1
                await activity.progress(f"Read {self.shops_done} of {SHOPS} shops with the {model} model.")
        await activity.done("Read all seven shops. We are dearer than most on tents.")
