"""Random events, and random queries over the whole search language that often match them."""

import random
from datetime import timedelta

from wakelog.model.times import timestamp
from wakelog.query.grammar import quote

WORDS = (
    "breach", "Breach", "override", "deploy", "deployed", "reset", "connection", "Größe", "GRÖSSE", "café",
    "cafe\u0301", "naïve", "İstanbul", "ΟΔΟΣ", "οδος", "客户退款已批准", "退款", "환불", "คืนเงิน",
    "vault/legal", "hard_breach", "480", "0.5", "true", "null", "ﬁle", "file", "a", "x" * 600, "x" * 601,
    "🙂", "|", "it's", "100%", "back\\slash", "nul\0byte", "and", "not", "\u212aelvin", "kelvin",
)  # fmt: skip
NUMBERS = (0, -0.0, 1, 480, 480.0, 480.5, -3, 0.5, 1e-9, 1e300, 2**53, 2**53 + 1, 10**25, -1e20)
LABELS = {
    "agent": ("designer", "Designer", "bob", "Bob", "größe", "writer-7"),
    "team": ("growth", "Sales", "ÉQUIPE"),
    "task": ("task_1", "Task_2", "task/3", "breach"),
    "task_title": ("Launch landing page", "launch landing page", "Größe prüfen", "task_1", ""),
    "run": ("run_1", "RUN_2", "deploy"),
    "trigger": ("manual", "Scheduled_Task"),
    "conversation": ("chat_1", "Chat_2"),
    "status": ("denied", "Failed", "completed", "ÜBER"),
}
TYPES = (
    "task.completed", "task.failed", "run.ended", "delegation.cross_team", "approval.answered",
    "budget.hard_breach", "credential.accessed", "custom.thing.done", "admin.changed", "audit.created",
)  # fmt: skip
MODELS = ("small", "Large")
ACTORS = ("operator-3", "Designer", "bob", "human")
PATHS = ("a", "A", "b", "to_team", "a.b", "größe")
ZONES = ("UTC", "America/New_York", "Asia/Kathmandu")
DAYS = 200


class RandomLog:
    def __init__(self, seed, now):
        self._random = random.Random(seed)
        self.pick, self._now = self._random.choice, now.replace(minute=0, second=0, microsecond=0)
        self._count = 0

    def event(self):
        self._count += 1
        event = {
            "id": self.pick(("e{}", "E-{}", "é/{}")).format(self._count),
            "time": timestamp(self._moment()),
            "type": self.pick(TYPES if self.chance(0.5) else TYPES[:4]),
            "actor": {"kind": self.pick(("agent", "human", "system")), "id": self.pick(ACTORS)},
        }
        event |= {name: self.pick(values) for name, values in LABELS.items() if self.chance(0.6)}
        optional = {
            "note": self._text,
            "payload": lambda: self._object(2),
            "usage": self._usage,
            "subject": lambda: {"kind": "thing", "id": self.pick(LABELS["task"])},
        }
        event |= {name: make() for name, make in optional.items() if self.chance(0.5)}
        return event | ({"sensitive": True} if self.chance(0.05) else {})

    def query(self, depth=3):
        if not depth or self.chance(0.3):
            return self._term()
        parts = [self.query(depth - 1) for _ in range(self.pick((2, 2, 3)))]
        return (
            self.pick(("", "", "", "-", "NOT "))
            + f"({self.pick((' ', ' AND ', ' OR ', ' OR ')).join(parts)})"
        )

    def rollup_query(self):
        """One field and a stretch of time, which is what rollups answer."""
        name = self.pick(("type", "category", "status", "agent", "trigger", "model"))
        parts = (self.pick(("", "-")) + self._field(name), self._bound("since"), self._bound("until"))
        return " ".join(part for part in parts if self.chance(0.5))

    def chance(self, probability):
        return self._random.random() < probability

    def _moment(self):
        """Many fall on one instant, and on the very edge of an hour."""
        start = self._now - timedelta(days=self._random.randrange(0, DAYS, 7), hours=self.pick((1, 2, 13)))
        return start + timedelta(milliseconds=self.pick((0, 0, -1, 1, self._random.randrange(3_600_000))))

    def _text(self):
        return self.pick((" ", ", ", "-")).join(self._random.choices(WORDS, k=self.pick((0, 1, 2, 3, 6))))

    def _object(self, depth):
        return {self.pick(PATHS): self._value(depth) for _ in range(self.pick((0, 1, 2, 3)))}

    def _value(self, depth):
        makers = [self._text, lambda: self.pick((*WORDS, *LABELS["team"], True, False, None))]
        makers += [lambda: self.pick(NUMBERS)] * 2
        if depth:
            makers += [lambda: self._object(depth - 1), lambda: [self._value(depth - 1) for _ in range(2)]]
        return self.pick(makers)()

    def _usage(self):
        usage = {
            "model": self.pick(MODELS),
            "input_tokens": self.pick((0, 480, 10**12)),
            "output_tokens": self.pick((0, 1)),
            "cost_usd": self.pick((0, 0.0004, 0.5, 480, 1e-12, 999_999.25)),
        }
        return {name: value for name, value in usage.items() if self.chance(0.7)}

    def _term(self):
        names = [*(name for name in LABELS if name != "task_title"), *self._other_fields()]
        word = self.pick(WORDS + LABELS["task"] + LABELS["agent"] + (f"e{self._count // 2}",))
        path = f"payload.{self.pick(PATHS)}"
        comparison = self.pick(("", ">", ">=", "<", "<=")) + str(self.pick(NUMBERS))
        terms = (
            quote(word),
            quote(word[: self.pick((1, 2, 4, 550))]) + "*",
            quote(f"{word} {self.pick(WORDS)}") + self.pick(("", "*")),
            self._field(self.pick(names)),
            self._field(self.pick(names)),
            f"{path}:{quote(self.pick(WORDS))}",
            f"{path}:{comparison}",
            f"{self.pick(('cost', 'tokens'))}:{comparison}",
            self._bound(self.pick(("since", "until"))),
        )
        return self.pick(("", "", "", "-")) + self.pick(terms)

    def _other_fields(self):
        return {
            "task": LABELS["task"] + LABELS["task_title"][:-1],
            "type": TYPES,
            "category": [type.partition(".")[0] for type in TYPES],
            "model": MODELS,
            "actor": (*ACTORS, "agent", "system", "erased"),
            "subject": LABELS["task"] + LABELS["agent"],
            "reporter": ("orchestrator", "service:orchestrator", "wakelog"),
            "id": [form.format(n) for form in ("e{}", "e-{}", "É/{}") for n in range(1, 9)],
            "is": ("audit", "sensitive", "archived", "usage", "unpriced"),
            "company": ("Random", "another"),
        }

    def _field(self, name):
        values = self._random.choices((LABELS | self._other_fields())[name], k=self.pick((1, 1, 2)))
        return f"{name}:" + ",".join(quote(self.pick((value, value.upper()))) for value in values)

    def _bound(self, name):
        moment = self._moment()
        return f"{name}:{self.pick((timestamp(moment), moment.date(), '30d', '20w', 'today', '0001-01-02'))}"
