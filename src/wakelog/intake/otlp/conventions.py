"""What a span means: by its instrumentation first, then by the GenAI conventions, then by OpenInference's."""

from wakelog.intake.otlp.spans import Role, Span, Tokens
from wakelog.intake.otlp.wire import SentSpan, Value
from wakelog.intake.reporting import TOOL_NAME_LENGTH, label

_LANGCHAIN = "openinference.instrumentation.langchain"
_PYDANTIC_AI = "pydantic-ai"
_OPENAI_AGENTS = "openinference.instrumentation.openai_agents"

_OPERATIONS: dict[str, Role] = {
    "invoke_agent": "agent",
    "execute_tool": "tool",
    "chat": "model",
    "text_completion": "model",
    "generate_content": "model",
    "embeddings": "model",
}
_KINDS: dict[str, Role] = {"AGENT": "agent", "TOOL": "tool", "LLM": "model", "EMBEDDING": "model"}
# Input, output and cached tokens. A span can speak several of these, and only the first counts.
_VOCABULARIES = [
    [f"{prefix}.{name}" for name in names]
    for prefix, *names in (
        ("gen_ai.usage", "input_tokens", "output_tokens", "cache_read.input_tokens"),
        ("llm.token_count", "prompt", "completion", "prompt_details.cache_read"),
        ("gen_ai.usage", "prompt_tokens", "completion_tokens", "cache_read_input_tokens"),
        ("gen_ai.aggregated_usage", "input_tokens", "output_tokens", "cache_read.input_tokens"),
    )
]
_MODEL_NAMES = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "embedding.model_name")
_ERROR = (2, "STATUS_CODE_ERROR")
_MOST_TOKENS = 50_000_000
_MOST_COST = 10_000


class Attributes:
    def __init__(self, sent: SentSpan) -> None:
        self._all = {attribute.key: attribute for attribute in sent.attributes}

    def __contains__(self, key: str) -> bool:
        return key in self._all

    def text(self, *keys: str) -> str:
        """The first that has any."""
        for key in keys:
            if (value := self._value(key)) and (text := value.string_value):
                return text
        return ""

    def number(self, key: str, most: int) -> float | None:
        if not (value := self._value(key)):
            return None
        digits = value.string_value
        number = value.int_value or value.double_value or (float(digits) if digits.isdecimal() else 0)
        return number if 0 <= number <= most else None

    def count(self, pattern: str) -> int:
        """How many items a flattened list has."""
        found = 0
        while pattern.format(found) in self._all:
            found += 1
        return found

    def last(self, pattern: str) -> str:
        """The last item of a flattened list."""
        start, end = pattern.split("{}")
        keys = (key for key in self._all if key.endswith(end) and key.startswith(start))
        return self.text(max(keys, key=lambda key: (len(key), key), default=""))

    def _value(self, key: str) -> Value | None:
        return attribute.value if (attribute := self._all.get(key)) else None


def interpret(span: Span, sent: SentSpan, scope: str, service: str) -> None:
    """Fills in what the span says of an agent's work, if anything."""
    attributes = Attributes(sent)
    span.role = _role(sent, attributes, scope)
    if span.role in ("other", "handoff"):
        return
    span.service = service
    span.agent = label(attributes.text("gen_ai.agent.name", "agent.name"))
    _read_outcome(span, sent, attributes, scope)
    if span.role == "model":
        _read_model_call(span, attributes)
    elif span.role == "tool":
        name = attributes.text("gen_ai.tool.name", "tool.name") or sent.name.removeprefix("execute_tool ")
        span.name = label(name, TOOL_NAME_LENGTH)
        span.paused |= "pydantic_ai.tool.deferral.name" in attributes
        if scope == _OPENAI_AGENTS:
            span.unanswered = "input.value" in attributes and "output.value" not in attributes
    elif span.role == "chain":
        _read_chain(span, sent, attributes)
    else:
        _read_agent(span, sent, attributes, scope)


def _role(sent: SentSpan, attributes: Attributes, scope: str) -> Role:
    kind = attributes.text("openinference.span.kind").upper()
    if scope == _LANGCHAIN:
        # Here AGENT only means that "agent" is in a node's name.
        return "chain" if kind in ("CHAIN", "AGENT") else _KINDS.get(kind, "other")
    if scope == _OPENAI_AGENTS:
        if kind == "AGENT" and "agent.name" not in attributes:
            return "other"
        if kind == "TOOL" and "tool.name" not in attributes and sent.name.startswith("handoff"):
            return "handoff"
        return _KINDS.get(kind, "other")
    operation = attributes.text("gen_ai.operation.name")
    if role := _OPERATIONS.get(operation) or _KINDS.get(kind):
        return role
    counts_for_a_model = attributes.text(*_MODEL_NAMES) and _tokens(attributes)
    return "model" if counts_for_a_model and not operation and not kind else "other"


def _read_outcome(span: Span, sent: SentSpan, attributes: Attributes, scope: str) -> None:
    """An error's message can quote a prompt or an argument, so only its type is read."""
    raised = ""
    for event in sent.events:
        for attribute in event.attributes if event.name == "exception" else ():
            if attribute.key == "exception.type" and attribute.value:
                raised = attribute.value.string_value
    span.paused = raised.endswith(("GraphInterrupt", "ApprovalRequired"))
    if (status := sent.status) and status.code in _ERROR and not span.paused:
        # This library puts one of its own fixed phrases before the colon.
        phrase = status.message.partition(":")[0] if scope == _OPENAI_AGENTS else ""
        span.failed, span.error = True, label(attributes.text("error.type") or raised or phrase)


def _read_agent(span: Span, sent: SentSpan, attributes: Attributes, scope: str) -> None:
    named = attributes.text("gen_ai.agent.id") or sent.name.removeprefix("invoke_agent")
    span.name = span.agent or label(named) or span.service
    span.model, span.tokens = label(attributes.text(*_MODEL_NAMES)), _tokens(attributes)
    span.has_parts = scope in (_PYDANTIC_AI, _OPENAI_AGENTS)
    result = attributes.text("final_result")
    span.paused |= result.startswith('{"calls":[') and '"approvals":[{' in result
    if scope == _OPENAI_AGENTS:
        span.handed_by = label(attributes.text("graph.node.parent_id"))


def _read_chain(span: Span, sent: SentSpan, attributes: Attributes) -> None:
    span.name = span.service if sent.name == "LangGraph" else label(sent.name)
    metadata = attributes.text("metadata")
    if '"langgraph"' in metadata and '"langgraph_node"' not in metadata:
        span.role, span.has_parts = "agent", True
    span.resumed = attributes.text("input.value").startswith('{"graph": ')


def _read_model_call(span: Span, attributes: Attributes) -> None:
    span.model, span.tokens = label(attributes.text(*_MODEL_NAMES)), _tokens(attributes)
    if reply := attributes.text("gen_ai.output.messages"):
        span.asks = reply.count('"tool_call"')
        prompt = attributes.text("gen_ai.input.messages")
        span.follows_tool = '"tool_call_response"' in prompt[prompt.rfind('"role"') :]
    else:
        span.asks = attributes.count("llm.output_messages.0.message.tool_calls.{}.tool_call.function.name")
        span.follows_tool = attributes.last("llm.input_messages.{}.message.role") == "tool"


def _tokens(attributes: Attributes) -> Tokens | None:
    for keys in _VOCABULARIES:
        if keys[0] in attributes or keys[1] in attributes:
            read, written, cached = (int(attributes.number(key, _MOST_TOKENS) or 0) for key in keys)
            cost = attributes.number("operation.cost", _MOST_COST)
            cost = attributes.number("llm.cost.total", _MOST_COST) if cost is None else cost
            # More cached than input shows a library that counts the two apart.
            return Tokens(read if cached <= read else read + cached, cached, written, cost)
    return None
