"""Reads statements as JSON on standard input, and writes each query's rows and timings."""

import json
import sys
import time

from chdb.session import Session

RUNS = 30


def timed(session, query):
    answer = session.query(query, "JSONCompactStringsEachRow").bytes()
    samples = []
    for _ in range(RUNS):
        started = time.perf_counter()
        session.query(query, "JSONCompactStringsEachRow").bytes()
        samples.append((time.perf_counter() - started) * 1000)
    return {"rows": [json.loads(line) for line in answer.splitlines()], "samples": samples}


job = json.load(sys.stdin)
with Session(sys.argv[1]) as session:
    for statement in job["setup"]:
        session.query(statement)
    json.dump([timed(session, query) for query in job["queries"]], sys.stdout)
