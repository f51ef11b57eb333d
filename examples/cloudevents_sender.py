"""Sends one CloudEvent twice, in binary and in structured mode. It is stored once.

    WAKELOG_KEY=KEY python examples/cloudevents_sender.py

It needs the cloudevents package.
"""

import os

import httpx
from cloudevents.core.bindings.http import to_binary_event, to_structured_event
from cloudevents.core.v1.event import CloudEvent

url = os.environ.get("WAKELOG_URL", "http://127.0.0.1:8470")
key = {"Authorization": f"Bearer {os.environ['WAKELOG_KEY']}"}

event = CloudEvent(
    {"type": "com.example.deployment.completed", "source": "/ci", "datacontenttype": "application/json"},
    {"note": "Shipped 4.2", "environment": "production"},
)
for message in (to_binary_event(event), to_structured_event(event)):
    print(httpx.post(f"{url}/api/v1/events", content=message.body, headers=message.headers | key).text)
