"""An agent that knows nothing of Wakelog, and only exports its traces. A scripted model stands in.

    WAKELOG_KEY=SERVICE_KEY python examples/opentelemetry_agent.py

It needs pydantic-ai-slim, opentelemetry-sdk and opentelemetry-exporter-otlp-proto-http.
"""

import os

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent, InstrumentationSettings
from pydantic_ai.models.test import TestModel

url = os.environ.get("WAKELOG_URL", "http://127.0.0.1:8470")
exporter = OTLPSpanExporter(
    f"{url}/v1/traces", headers={"Authorization": f"Bearer {os.environ['WAKELOG_KEY']}"}
)
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(exporter))
Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))

researcher = Agent(TestModel(custom_output_text="Lost in transit."), name="researcher")
support = Agent(TestModel(custom_output_text="The parcel was lost."), name="support")


@support.tool_plain
async def trace_parcel(order: str) -> str:
    """Finds out where an order is."""
    return (await researcher.run(f"Where is {order}?")).output


print(support.run_sync("My order A-5521 never came.").output)
