"""An agent that opens an activity for a message, answers a refresh, and finishes at a custom event."""

from datetime import timedelta

import wakelog

agent = wakelog.Agent()


def handle(item):
    if item.trigger == "user_message":
        review = agent.activity("Review the zebra contract", resource_url="https://example.com/zebra")
        agent.reply(item, "I have asked legal.")
        review.wait("reply", check_in=timedelta(hours=4))
    elif item.kind == "refresh":
        agent.get_activity(item.activity).progress("Legal is on the zebra clause.")
    elif item.trigger == "custom_event":
        (review,) = agent.activities()
        review.done("The zebra contract is signed.")


agent.serve(handle)
