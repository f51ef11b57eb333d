"""The newest 50 over HTTP, each answer checked against a plain scan of the file."""

import textwrap

from bench import questions
from bench.harness import Bench
from bench.scan import PAGE, Answers, Question
from bench.server import EVENTS, Server
from bench.timing import Latency

FIRST_PAGE_MS = {"sqlite": 5, "postgres": 10}
ANY_QUERY_MS = 100
ANY_QUERY_MS_AT_TEN_MILLION = 1000


def run(bench: Bench) -> None:
    worst = ANY_QUERY_MS if bench.workload.count <= 1_000_000 else ANY_QUERY_MS_AT_TEN_MILLION
    groups = [
        ("example", [one.question() for one in questions.EXAMPLES], FIRST_PAGE_MS[bench.backend]),
        ("drawn", [one.question() for one in questions.drawn(bench.workload)], worst),
        ("everyday", questions.EVERYDAY, worst),
        ("hardest", questions.HARDEST, worst),
    ]
    answers = Answers(bench.workload, [question for _, group, _ in groups for question in group])
    with bench.serve() as server:
        for kind, group, target in groups:
            for question in group:
                latency = time_checked(bench, server, question, answers)
                note = f"{kind}; {len(answers.ids(question))} found"
                bench.results.latency(label(question), latency, under=target, note=note)


def label(question: Question) -> str:
    return textwrap.shorten(question.q, 70, placeholder=" ...") or "(everything)"


def time_checked(bench: Bench, server: Server, question: Question, answers: Answers) -> Latency:
    items = server.api.get(EVENTS, q=question.q)["items"]
    found = [event["id"] for event in items if event.get("imported")]
    # The server's own events, such as its record of the import, take some places on the page.
    places = PAGE - (len(items) - len(found))
    if places < PAGE // 2:
        bench.results.fault(f"{label(question)} cannot be checked: the server's own events fill the page")
    bench.results.check(label(question), found, answers.ids(question)[:places])
    return server.api.time(EVENTS, q=question.q)
