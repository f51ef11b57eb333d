"""A compiled graph whose calls are runs, and which goes on by itself once its pauses are answered."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing, contextmanager
from typing import Any, ClassVar, TypeVar, Unpack, cast

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphBubbleUp
from langgraph.pregel import Pregel
from langgraph.types import Command

from wakelog.client.agent import Agent, AsyncAgent
from wakelog.integrations.bridge import Bridge, Options, Question, Verdict
from wakelog.integrations.langgraph import pauses
from wakelog.integrations.langgraph.observer import OWNER, UNNAMED, Observer

Graph = TypeVar("Graph", bound=Pregel[Any, Any, Any, Any])
Config = RunnableConfig | None

FRAMEWORK = "langgraph"
_END = object()


def watch(graph: Graph, agent: Agent | AsyncAgent | None = None, **options: Unpack[Options]) -> Graph:
    """A copy of `graph` that reports its runs as `agent`, or as the agent of `WAKELOG_KEY`."""
    return watched(graph, Bridge(FRAMEWORK, agent, **options))


def watched(graph: Graph, bridge: Bridge) -> Graph:
    # A subclass, so that it still serves as a subgraph, and `with_config` gives a watched graph too.
    copy = graph.copy()
    bases = (type(graph),) if isinstance(graph, Watched) else (Watched, type(graph))
    copy.__class__ = type(type(graph).__name__, bases, {"_bridge": bridge})
    return copy


class Watched(Pregel[Any, Any, Any, Any]):
    """`invoke` calls `stream`, which `_observed` tells that the run has been opened."""

    _bridge: ClassVar[Bridge]

    def invoke(self, input: Any, config: Config = None, **options: Any) -> Any:
        call = Call(self, config)
        with call.run.start().active(), call.ending():
            while True:
                output = super().invoke(input, call.config, _observed=True, **options)
                if not (input := call.resumption()):
                    return output

    async def ainvoke(self, input: Any, config: Config = None, **options: Any) -> Any:
        call = Call(self, config)
        with (await call.run.start_async()).active(), call.ending():
            while True:
                output = await super().ainvoke(input, call.config, _observed=True, **options)
                if not (input := await call.resumption_async()):
                    return output

    def stream(self, input: Any, config: Config = None, **options: Any) -> Iterator[Any]:
        if options.pop("_observed", False):
            yield from super().stream(input, config, **options)
            return
        call = Call(self, config)
        call.run.start()
        with call.ending():
            while True:
                with closing(cast(Any, super().stream(input, call.config, **options))) as chunks:
                    # The run is active for one chunk at a time, or the consumer's code would be inside it.
                    while (chunk := call.next(chunks)) is not _END:
                        yield chunk
                if not (input := call.resumption()):
                    return

    async def astream(self, input: Any, config: Config = None, **options: Any) -> AsyncIterator[Any]:
        if options.pop("_observed", False):
            async with aclosing(cast(Any, super().astream(input, config, **options))) as chunks:
                async for chunk in chunks:
                    yield chunk
            return
        call = Call(self, config)
        await call.run.start_async()
        with call.ending():
            while True:
                async with aclosing(cast(Any, super().astream(input, call.config, **options))) as chunks:
                    while (chunk := await call.next_async(chunks)) is not _END:
                        yield chunk
                if not (input := await call.resumption_async()):
                    return


class Call:
    def __init__(self, graph: Watched, config: Config) -> None:
        self._bridge = graph._bridge
        self.run = self._bridge.run(None if graph.name == UNNAMED else graph.name)
        self._observer = Observer(self._bridge, self.run)
        self.config = _with(config, self._observer)
        self._resumable = self._bridge.approvals and bool(graph.checkpointer)

    @contextmanager
    def ending(self) -> Iterator[None]:
        with self.run.ending():
            try:
                yield
            except GraphBubbleUp:
                # A pause or a command on its way to a parent graph.
                self.run.end()
                raise

    def next(self, chunks: Iterator[Any]) -> Any:
        with self.run.active():
            return next(chunks, _END)

    async def next_async(self, chunks: AsyncIterator[Any]) -> Any:
        with self.run.active():
            return await anext(chunks, _END)

    def resumption(self) -> Command[Any] | None:
        with self.run.active():
            questions = self._questions()
            return self._resume(self._bridge.decide_blocking(questions)) if questions else None

    async def resumption_async(self) -> Command[Any] | None:
        with self.run.active():
            questions = self._questions()
            return self._resume(await self._bridge.decide(questions)) if questions else None

    def _questions(self) -> list[Question]:
        return pauses.questions(self._observer.interrupts.values(), self.run.name) if self._resumable else []

    def _resume(self, verdicts: list[Verdict]) -> Command[Any]:
        answered, self._observer.interrupts = self._observer.interrupts, {}
        # A call that began at an older checkpoint goes on from its newest one, under a new LangChain run id.
        self.config.pop("run_id", None)
        self.config.get("configurable", {}).pop("checkpoint_id", None)
        return pauses.resumption(answered.values(), verdicts)


def _with(config: Config, observer: Observer) -> RunnableConfig:
    config = config or {}
    callbacks = config.get("callbacks") or []
    if isinstance(callbacks, list):
        callbacks = [*callbacks, observer]
    else:
        callbacks = callbacks.copy()
        callbacks.add_handler(observer)
    return {
        **config,
        "callbacks": callbacks,
        "metadata": {**config.get("metadata", {}), OWNER: observer.run.id},
        "configurable": {**config.get("configurable", {})},
    }
