"""The company: its people, its agents and the work that they do. All of it is invented."""

from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any

COMPANY = "Larkspur Outfitters"
OWNER = "maya@larkspur.example"
OWNER_NAME = "Maya Okafor"
MANAGER, SUPPORTER = "jonas", "priya"
COLLEAGUES = {
    "jonas@larkspur.example": ("Jonas Weber", "admin"),
    "priya@larkspur.example": ("Priya Nair", "member"),
    "tomas@larkspur.example": ("Tomás Álvarez", "auditor"),
}

AGENTS = {
    "designer": ("Designer", "growth"),
    "copywriter": ("Copywriter", "growth"),
    "translator": ("Translator", "growth"),
    "engineer": ("Engineer", "platform"),
    "reviewer": ("Code reviewer", "platform"),
    "releaser": ("Release manager", "platform"),
    "helpdesk": ("Help desk", "support"),
    "refunds": ("Refunds", "support"),
    "bookkeeper": ("Bookkeeper", "finance"),
    "buyer": ("Buyer", "finance"),
    "analyst": ("Analyst", "research"),
    "scout": ("Market scout", "research"),
}

MODELS = {"large": (5, 25), "medium": (3, 15), "small": (1, 5)}
"""US dollars for a million tokens read, and written."""

PRODUCTS = (
    "Ridgeline tent",
    "Talus boots",
    "Cirrus down jacket",
    "Ember sleeping bag",
    "Scree backpack",
    "Tarn rain shell",
)
SUPPLIERS = ("Nordvik Textiles", "Alpina Zürich", "Kanto Metalworks", "Harbour Freight Lines")
FAULTS = (
    "The supplier's API timed out after 30 s",
    "Rate limit exceeded",
    "Connection reset by peer",
    "The tool's result did not match its schema",
)
TOOL_NOTES = {
    "browser": "Opened the page and took notes.",
    "email": "Asked {supplier} for a delivery date.",
    "figma": "Laid out a first draft.",
    "git": "Fetched the branch: 6 files changed.",
    "glossary": "Looked up our terms for the {product}.",
    "image_search": "Shortlisted five photos.",
    "ledger": "Matched 41 of 42 entries.",
    "metrics": "Watching the error rate.",
    "orders": "Found order {number}.",
    "payments": "The card on file can take a refund.",
    "python": "Fitted three seasons of sales.",
    "read_file": "Read the relevant files.",
    "search": "Found three sources on the {product}.",
    "shell": "Ran the tests.",
    "sql": "Pulled last quarter's figures.",
    "write_file": "Saved both versions.",
}


@dataclass(frozen=True)
class Job:
    """A kind of task. Its texts may hold {number}, {product}, {supplier} and {amount}."""

    agent: str
    title: str
    outcome: str
    tools: str
    trigger: str = "custom_event"
    model: str = "medium"
    often: int = 2
    asks: str | None = None
    because: str = ""
    waits: str | None = None
    hands_to: str | None = None
    credential: str | None = None
    deploys: bool = False


JOBS = (
    Job("designer", "Make banners for the {product}", "Three sizes are ready, in light and dark.",
        "figma image_search", "user_message", "large", asks="License stock photos for ${amount}?",
        because="We have no photos of the {product} in snow."),
    Job("designer", "Polish the {product} page", "Moved the size guide above the fold.", "figma browser",
        "manual", hands_to="copywriter"),
    Job("copywriter", "Write the {product} newsletter", "Drafted two subject lines to test.",
        "search read_file", "scheduled_task", hands_to="translator"),
    Job("translator", "Translate the {product} page", "Published, with Größentabelle and サイズ表.",
        "glossary write_file", "assistant_message", "small"),
    Job("engineer", "Fix checkout bug {number}", "The basket kept a stale price. Fixed, with a test.",
        "read_file shell shell", "forum_post", "large", 4, hands_to="reviewer"),
    Job("reviewer", "Review pull request {number}", "Approved after one round of changes.", "git read_file",
        "assistant_message", often=4, waits="Asked the author for a test of the empty basket."),
    Job("releaser", "Release storefront build {number}", "Rolled out to all regions. Error rates are flat.",
        "shell metrics", model="small", credential="vault/platform/deploy", deploys=True),
    Job("helpdesk", "Answer ticket {number}", "Sent the care guide for the {product}.", "search orders",
        "user_message", "small", 8),
    Job("helpdesk", "Trace the parcel of order {number}", "The carrier lost it. A replacement is on its way.",
        "orders browser", "forum_post", "small", 3, hands_to="refunds"),
    Job("refunds", "Refund order {number}", "Refunded ${amount} for a faulty {product}.", "orders payments",
        "assistant_message", "small", 3, asks="Refund order {number} for ${amount}?",
        because="The customer's {product} arrived damaged, and their photos show it."),
    Job("bookkeeper", "Reconcile the invoices of {supplier}", "All match. One duplicate was set aside.",
        "sql ledger", "scheduled_task", credential="vault/finance/ledger",
        waits="Asked {supplier} about an invoice that came twice."),
    Job("buyer", "Restock the {product}", "Ordered from {supplier}, due in three weeks.", "sql email",
        asks="Place a ${amount} order with {supplier}?", hands_to="bookkeeper",
        because="The {product} will be sold out in nine days."),
    Job("analyst", "Forecast demand for the {product}", "Expect 12% more than last season.", "sql python",
        "scheduled_task", "large"),
    Job("scout", "Compare prices for the {product}", "We are the second cheapest of seven shops.",
        "browser browser search", "scheduled_task", "large"),
)  # fmt: skip


@dataclass(frozen=True)
class Assignment:
    job: Job
    facts: dict[str, Any]

    @property
    def title(self) -> str:
        return self.worded(self.job.title)

    def worded(self, text: str) -> str:
        return text.format(**self.facts)


def any_job(dice: Random, agent: str | None = None) -> Job:
    jobs = [job for job in JOBS if agent in (None, job.agent)]
    return dice.choices(jobs, [job.often for job in jobs])[0]


def job_titled(start: str) -> Job:
    return next(job for job in JOBS if job.title.startswith(start))


def particulars(dice: Random) -> dict[str, Any]:
    """What fills the gaps in a job's texts."""
    return {
        "number": dice.randint(800, 9800),
        "product": dice.choice(PRODUCTS),
        "supplier": dice.choice(SUPPLIERS),
        "amount": dice.randrange(140, 520, 5),
    }


def usage_of(job: Job, dice: Random, share: float = 1) -> dict[str, Any]:
    read, written = round(dice.randint(8_000, 120_000) * share), round(dice.randint(300, 7_000) * share)
    reading, writing = MODELS[job.model]
    cost = Decimal(read * reading + written * writing) / 1_000_000
    return {"model": job.model, "input_tokens": read, "output_tokens": written, "cost_usd": cost}


def team_of(agent: str) -> str:
    return AGENTS[agent][1]
