"""`Agent` and `AsyncAgent`: everything that an agent reports and asks."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any, Self, TypeVar

from wakelog.client import scope
from wakelog.client.activities import Activity, AsyncActivity, OpeningActivity, origin_of
from wakelog.client.address import Address, segment
from wakelog.client.approvals import Approval, Asking, AsyncApproval
from wakelog.client.blocking import Twin, blocking, blocking_as
from wakelog.client.client import AsyncClient
from wakelog.client.pending import giving
from wakelog.client.recorder import Recorder
from wakelog.client.signals import Switch
from wakelog.client.values import seconds
from wakelog.client.wire import BlockingWire, Wire
from wakelog.model.activities import OPEN, Origin
from wakelog.model.activities import Activity as ActivityState
from wakelog.model.approvals import Approval as ApprovalState
from wakelog.model.conversations import Conversation, Message
from wakelog.model.inbox import Item
from wakelog.model.problems import BadInput

T = TypeVar("T")

PATIENCE = 10.0


class AsyncAgent(Recorder):
    """`Agent`, for asyncio. Calls that wait for the server are coroutines; `log` needs no await."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        patience: float = PATIENCE,
        _wire: Wire | None = None,
    ) -> None:
        super().__init__(Address.find(url, key))
        self.patience = patience
        self._api = AsyncClient(self.address.url, self.address.key, _wire=_wire)
        self._off = Switch()

    @giving(OpeningActivity)
    async def activity(
        self,
        title: str,
        *,
        id: str | None = None,
        origin: Origin | None = None,
        conversation: str | None = None,
        resource_url: str | None = None,
        parent: str | None = None,
    ) -> AsyncActivity:
        """Opens an activity, within the activity and the conversation that the caller is in."""
        inside = scope.current(self._courier)
        parent = parent or inside.activity
        fields = {
            "id": id,
            "title": title,
            "origin": origin or origin_of(inside),
            "conversation": conversation or (None if parent else inside.conversation),
            "resource_url": resource_url,
            "parent": parent,
        }
        return AsyncActivity(
            self, await self._api.create("/activities", fields, ActivityState, self.patience)
        )

    async def activities(self) -> list[AsyncActivity]:
        """The open ones, for taking up work after a restart."""
        found = self._api.items("/activities", params={"status": ",".join(OPEN)}, into=ActivityState)
        return [AsyncActivity(self, state) async for state in found]

    @giving(OpeningActivity)
    async def get_activity(self, id: str) -> AsyncActivity:
        return AsyncActivity(self, await self._get(f"/activities/{segment(id)}", ActivityState))

    @giving(Asking)
    async def ask(
        self,
        title: str,
        *,
        detail: str | None = None,
        amount_usd: Decimal | float | str | None = None,
        activity: str | None = None,
        expires_in: timedelta | float | None = None,
        id: str | None = None,
    ) -> AsyncApproval:
        """Asks a person. The text goes into the log. The same `id` again gives the same request."""
        inside = scope.current(self._courier)
        work = inside.run or inside.task
        fields = {
            **(work.fields() if work else {}),
            "id": id,
            "title": title,
            "detail": detail,
            "amount_usd": amount_usd,
            "activity": activity or inside.activity,
            "expires_in": None if expires_in is None else seconds(expires_in),
        }
        return AsyncApproval(self, await self._api.create("/approvals", fields, ApprovalState, self.patience))

    @giving(Asking)
    async def get_approval(self, id: str) -> AsyncApproval:
        return AsyncApproval(self, await self._get(f"/approvals/{segment(id)}", ApprovalState))

    async def conversation(
        self,
        *,
        id: str | None = None,
        title: str | None = None,
        members: Sequence[str] = (),
        url: str | None = None,
    ) -> Conversation:
        """Starts a conversation that only `members` can read. `url` is for one that is held elsewhere."""
        fields = {"id": id, "title": title, "members": members, "url": url}
        return await self._api.create("/conversations", fields, Conversation, self.patience)

    async def reply(self, to: Item | str, text: str) -> None:
        """Writes in a conversation, given its id or an item of it, or answers the agent that sent an item."""
        if isinstance(to, Item) and to.trigger == "assistant_message" and not to.conversation:
            return await self.message(to.detail["from"], text)
        conversation = to.conversation if isinstance(to, Item) else to
        if not conversation:
            raise BadInput("This item came from no conversation, so there is nowhere to reply.")
        await self._api.create(_messages_of(conversation), {"text": text}, Message, self.patience)
        return None

    async def messages(self, conversation: str, *, limit: int = 50) -> list[Message]:
        """The last messages of a conversation, oldest first."""
        newest = self._api.items(_messages_of(conversation), into=Message, limit=limit)
        return [message async for message in newest][::-1]

    async def message(self, agent: str, text: str, *, detail: Mapping[str, Any] | None = None) -> None:
        """Wakes another agent. `text` is for it alone, and `detail` goes into the log."""
        fields = {"trigger": "assistant_message", "text": text, "detail": detail}
        await self._api.create(f"/agents/{segment(agent)}/triggers", fields, Item, self.patience)

    async def serve(self, handler: Callable[[Item], object]) -> None:
        """Calls `handler` for each inbox item, one at a time, until `stop`, Ctrl-C or SIGTERM."""
        from wakelog.client.serving import serve_async

        try:
            await serve_async(self, handler, self._off)
        finally:
            self._off = Switch()

    def stop(self) -> None:
        """Ends `serve` after the item in hand. Any thread may call it."""
        self._off.flip()

    async def flush(self, timeout: float = 5) -> bool:
        """Waits until the server has all that was logged. False if some of it is still in the spool."""
        return await self._api.wire.run_blocking(lambda: self._courier.settle(timeout, outwait_outage=True))

    async def close(self, timeout: float = 2) -> bool:
        """Like `flush`, but gives up at once if the server is down, and closes the connections."""
        await self._api.close()
        return await self._api.wire.run_blocking(lambda: self._courier.settle(timeout))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"AsyncAgent({self.address.url!r})"

    async def _get(self, path: str, into: type[T]) -> T:
        get = partial(self._api.request, "GET", path, into=into)
        found: T = await self._api.patiently(get, self.patience, repeatable=True)
        return found


class Agent(Recorder, Twin[AsyncAgent]):
    """An agent that reports to the server at `url` (else `WAKELOG_URL`) with `key` (else `WAKELOG_KEY`).

    Calls that need the server's reply wait out an outage for `patience` seconds, then raise `Unreachable`.
    """

    def __init__(self, url: str | None = None, key: str | None = None, *, patience: float = PATIENCE) -> None:
        Twin.__init__(self, AsyncAgent(url, key, patience=patience, _wire=BlockingWire()))
        Recorder.__init__(self, self._twin.address)

    activity = blocking_as(Activity, AsyncAgent.activity)
    activities = blocking_as(lambda found: list(map(Activity, found)), AsyncAgent.activities)
    get_activity = blocking_as(Activity, AsyncAgent.get_activity)
    ask = blocking_as(Approval, AsyncAgent.ask)
    get_approval = blocking_as(Approval, AsyncAgent.get_approval)
    conversation = blocking(AsyncAgent.conversation)
    reply = blocking(AsyncAgent.reply)
    messages = blocking(AsyncAgent.messages)
    message = blocking(AsyncAgent.message)
    flush = blocking(AsyncAgent.flush)
    close = blocking(AsyncAgent.close)

    def serve(self, handler: Callable[[Item], object]) -> None:
        """Calls `handler` for each inbox item, one at a time, until `stop`, Ctrl-C or SIGTERM."""
        from wakelog.client.serving import serve_blocking

        try:
            serve_blocking(self, handler, self._twin._off)
        finally:
            self._twin._off = Switch()

    def stop(self) -> None:
        """Ends `serve` after the item in hand. Any thread may call it."""
        self._twin.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _messages_of(conversation: str) -> str:
    return f"/conversations/{segment(conversation)}/messages"
