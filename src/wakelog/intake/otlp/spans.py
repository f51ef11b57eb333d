"""All that is kept of a span. There is no field for a prompt, a reply, an argument or an error's message."""

from typing import Literal

from msgspec import Struct

Role = Literal["agent", "chain", "model", "tool", "handoff", "other"]
"""A `chain` is a part of LangChain: an agent or only a step of one, depending on where it stands."""


class Tokens(Struct, array_like=True, gc=False):
    input: int
    cached: int
    output: int
    cost: float | None

    @property
    def total(self) -> int:
        return self.input + self.output


class Span(Struct, omit_defaults=True, gc=False):
    id: str
    parent: str
    start: int
    """Microseconds since 1970."""
    end: int
    role: Role = "other"
    name: str = ""
    """Of the agent or the tool."""
    model: str = ""
    agent: str = ""
    """Whose work it says it is."""
    service: str = ""
    entry: bool = False
    """It has no parent in its own process."""
    failed: bool = False
    error: str = ""
    """The kind of failure."""
    paused: bool = False
    """It stopped to wait for an approval."""
    unanswered: bool = False
    """A tool that was given arguments and shows no result."""
    resumed: bool = False
    has_parts: bool = False
    """Its library always puts spans under an agent's."""
    handed_by: str = ""
    tokens: Tokens | None = None
    """A model call's own, or the total that an agent declares."""
    asks: int = 0
    """How many tools a model's reply calls."""
    follows_tool: bool = False
    """The model was shown a tool's result."""
    received: int = 0
    """Milliseconds since 1970."""
    recorded_in: str = ""
    """The run whose events account for it."""
    delegated: bool = False
    """The delegation that led to this run has been recorded."""
    recorded_whole: bool = False
    """This run's usage was taken from its declared total, for lack of any model call."""
