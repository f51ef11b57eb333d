"""An agent that takes work from its chat, and follows it up when it is reminded. Ctrl-C stops it.

WAKELOG_KEY=AGENT_KEY python examples/serving_agent.py
"""

from datetime import timedelta

import wakelog

agent = wakelog.Agent()


def handle(item: wakelog.Item) -> None:
    if item.trigger == "user_message" and item.kind == "trigger":
        review = agent.activity(f"Review: {item.text[:80]}")
        review.wait("reply", check_in=timedelta(minutes=1), note="Asked the author for tests.")
        agent.reply(item, "I have asked the author for tests, and will look again in a minute.")
    elif item.kind == "refresh":
        agent.get_activity(item.activity).progress("No word from the author yet.")
    elif item.kind == "reminder":
        agent.get_activity(item.activity).done("Merged after one round of changes.")
    else:
        print(f"Woken by {item.trigger or item.kind}.")


agent.serve(handle)
