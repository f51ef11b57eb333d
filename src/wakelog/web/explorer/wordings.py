"""The sentence and icon for each kind of event.

A wording is found by `type:status`, else by `type`. A part in square brackets is left out when a value
in it is missing. `{payload.KEY}` is that key's text.
"""

WORDINGS = {
    "lifecycle.wake": "{agent} woke up[ for {trigger}]",
    "lifecycle.sleep": "{agent} went to sleep",
    "lifecycle.start": "{agent} was started[ by {other}]",
    "lifecycle.stop": "{agent} was stopped[ by {other}]",
    "lifecycle.pause": "{agent} was paused[ by {other}]",
    "lifecycle.unpause": "{agent} was resumed[ by {other}]",
    "lifecycle.error": "{agent} hit an error",
    "lifecycle.compactify": "{agent} compacted its history[ to {count.tokens_after} tokens]",
    "lifecycle.memory_index": "{agent} indexed its memory[ in {count.chunks} chunks]",
    "agent.hired": "{agent} was hired[ by {other}][ into {team}]",
    "agent.paused": "{agent} was paused[ by {other}]",
    "agent.retired": "{agent} was retired[ by {other}]",
    "team.created": "{actor} created the team[ {team}]",
    "team.reorganized": "{actor} reorganized the team[ {team}]",
    "team.merged": "{actor} merged the team[ {team}][ into {payload.into}]",
    "workflow.created": "{actor} created the workflow[ {workflow}]",
    "workflow.edited": "{actor} edited the workflow[ {workflow}]",
    "workflow.invoked": "{actor} invoked the workflow[ {workflow}]",
    "task.created": "{actor} created {task}[ for {helper}]",
    "task.assigned": "{actor} assigned {task}[ to {assignee}]",
    "task.started": "{actor} started {task}",
    "task.paused": "{actor} paused {task}",
    "task.resumed": "{actor} resumed {task}",
    "task.completed": "{actor} completed {task}[ in {duration}]",
    "task.failed": "{agent} failed at {task}[ after {duration}]",
    "task.cancelled": "{actor} cancelled {task}",
    "delegation.intra_team": "{actor} delegated {task}[ to {to}]",
    "delegation.cross_team": "{actor} delegated {task}[ to {to}][ in {payload.to_team}]",
    "delegation.human_handoff": "{actor} handed {task} over to a person[, {payload.to}]",
    "approval.requested": "{agent} asked for approval[ of {usd.amount}][: {payload.title}]",
    "approval.answered": "{actor} {status} {whose} request[ for {usd.amount}][: {payload.title}]",
    "approval.expired": "Nobody answered {whose} request[ for {usd.amount}] in time[: {payload.title}]",
    "budget.soft_breach": "{spender} is nearing its budget[: {usd.spent} of {usd.limit}]",
    "budget.hard_breach": "{spender} went over its budget[: {usd.spent} of {usd.limit}]",
    "budget.catastrophic_breach": "{spender} went far over its budget[: {usd.spent} of {usd.limit}]",
    "budget.top_up": "{actor} topped up the budget of {spender}[ by {usd.amount}]",
    "run.started": "{agent} started a run[ of {title}]",
    "run.ended": "{agent} finished a run[ of {title}][ in {duration}]",
    "run.ended:failed": "{agent} failed a run[ of {title}][ after {duration}]",
    "run.usage": "{agent} used[ {tokens}][ of {model}]",
    "run.killed": "A run by {agent}[ of {title}] was killed[ after {duration}]",
    "credential.accessed": "{actor} accessed the credential[ {payload.credential}]",
    "deployment.started": "{actor} started a deployment[ to {payload.environment}]",
    "deployment.completed": "{actor} completed a deployment[ to {payload.environment}]",
    "deployment.failed": "A deployment by {actor}[ to {payload.environment}] failed",
    "audit.created": "{actor} added an audit entry",
    "audit.amended": "{actor} amended an audit entry",
    "audit.purged": "{actor} removed events from the log[: {count.count} in all]",
    "audit.viewed": "{actor} viewed audit entries[ matching {payload.query}]",
    "audit.exported": "{actor} exported audit entries[ as {payload.format}]",
}

# For the categories whose verbs are open-ended, and for any category of a sender's own.
CATEGORY_WORDINGS = {
    "activity": "An activity of {agent} is now {status}",
    "agent": "{agent} was {verb}[ by {other}]",
    "admin": "{actor} {deed}[ {payload.name}]",
}
ANY_WORDING = "{actor} reported {type}[ on {title}]"

ICONS = {
    "activity": "list-checks",
    "admin": "settings",
    "agent": "bot",
    "approval": "stamp",
    "attention": "bell",
    "audit": "shield-check",
    "budget": "wallet",
    "credential": "key-round",
    "delegation": "git-branch",
    "deployment": "rocket",
    "lifecycle": "zap",
    "run": "play",
    "task": "circle-dashed",
    "team": "users",
    "workflow": "workflow",
}
