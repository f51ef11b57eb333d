import codecs
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.exports import export, pages_of, rows_of
from tests.support.trail import lines_of
from wakelog.exports import report
from wakelog.exports.pdf.histogram import histogram

FULL = {
    "id": "ev-full",
    "type": "approval.answered",
    "status": "denied",
    "actor": {"kind": "human", "id": "operator-3"},
    "agent": "designer",
    "team": "growth",
    "task": "t1",
    "task_title": "Launch landing page",
    "run": "r1",
    "trigger": "manual",
    "conversation": "c1",
    "sensitive": True,
    "note": 'Over the "stock photo" allowance,\nagain',
    "usage": {"model": "m1", "input_tokens": 900, "output_tokens": 100, "cost_usd": 0.75},
    "payload": {"amount_usd": -480, "vendor": {"name": "Pix"}, "tags": ["a", "b"], "ok": False},
}
QUERIES = [
    *[
        "agent:designer",
        "team:growth,sales",
        "actor:human",
        "category:task",
        "status:denied",
        "type:run.ended",
    ],
    *['task:"Launch landing page"', "run:r1", "subject:t1", "trigger:manual", "conversation:c1", "model:m1"],
    *["reporter:service:orchestrator", "id:ev-2", "payload.vendor.name:pix", "is:sensitive", "is:archived"],
    *[
        "cost:>0.5",
        "tokens:<=1000 is:audit",
        "payload.amount_usd:<0",
        "since:2d category:run,task",
        "until:2d",
    ],
    *[
        '"stock photo"',
        "allow*",
        "agent:writer -status:failed",
        "NOT status:failed AND (team:sales OR denied)",
    ],
]


def test_the_list_and_all_three_formats_hold_the_same_ids(company):
    now = company.site.clock()
    others = [
        {
            "id": f"ev-{n}",
            "time": (now - timedelta(days=n)).isoformat(),
            "type": ["task.failed", "run.ended", "task.completed"][n % 3],
            "agent": ["designer", "writer"][n % 2],
            "team": ["growth", "sales"][n % 2],
        }
        for n in range(6)
    ]
    company.service.report(FULL, *others)
    for query in [*QUERIES, f"company:{company.id}"]:
        q = f"({query}) -category:admin,audit,agent"
        listed = company.owner.ids(q)
        assert listed or query == "is:archived", query
        assert [event["id"] for event in lines_of(export(company.owner, "jsonl", q))] == listed, query
        assert [row["id"] for row in rows_of(export(company.owner, "csv", q))] == listed, query
        text = "\n".join(pages_of(export(company.owner, "pdf", q)))
        assert re.findall(r"^ev-\w+", text, re.MULTILINE) == listed, query


def test_json_lines_import_back_whole_and_as_duplicates_where_they_came_from(company, site):
    untitled = {"id": "early", "type": "task.created", "task": "t1", "payload": {"n": 10**30, "t": "\0退"}}
    company.service.report(untitled, FULL)
    content, other = export(company.owner, "jsonl", "task:t1"), site.new_company()
    assert lines_of(content) == company.owner.search("task:t1")
    sending = {"content": content, "headers": {"content-type": "application/x-ndjson"}, "import": "true"}
    assert company.service.post("/events", **sending)["duplicates"] == 2
    assert other.service.post("/events", **sending)["accepted"] == 2
    own = dict.fromkeys(["seq", "received", "reporter", "audit", "imported"])
    copies = {event["id"]: event | own for event in other.owner.search("task:t1")}
    assert copies == {event["id"]: event | own for event in lines_of(content)}


def test_csv_is_flat_and_marked_as_utf8(company):
    company.service.report(FULL, {"id": "bare", "type": "task.started", "note": "客户退款已批准, Größe\0"})
    content = export(company.owner, "csv", "id:ev-full,bare")
    bare, full = rows_of(content)
    assert content.startswith(codecs.BOM_UTF8)
    assert None not in [*bare, *bare.values(), *full, *full.values()]
    assert (bare["note"], bare["cost_usd"], bare["payload"]) == ("客户退款已批准, Größe␀", "", "")
    expected = {name: value for name, value in FULL.items() if isinstance(value, str)} | {
        "actor_id": "operator-3",
        "subject_kind": "task",
        "input_tokens": "900",
        "output_tokens": "100",
        "cost_usd": "0.75",
        "sensitive": "true",
        "reporter": "service:orchestrator",
        "payload.amount_usd": "-480",
        "payload.vendor.name": "Pix",
        "payload.tags": '["a","b"]',
        "payload.ok": "false",
    }
    assert {name: full[name] for name in expected} == expected


def test_no_cell_is_a_formula_or_too_long_for_excel(company):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "'=1", '=1","=2']
    for text in texts:
        labels = dict.fromkeys(["id", "status", "task", "task_title", "run", "trigger", "note"], text)
        nested = {"actor": {"kind": "human", "id": text}, "usage": {"model": text}, "payload": {text: text}}
        company.service.report({"type": "sheet.filled"} | labels | nested)
    company.service.report({"type": "sheet.filled", "note": "😀" * 20_000})
    long, *rows = rows_of(export(company.owner, "csv", "category:sheet"))
    assert [row["note"] for row in rows] == [f"'{text}" for text in reversed(texts)]
    cells = [cell for row in rows for pair in row.items() for cell in pair]
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))] == []
    assert len(long["note"].encode("utf-16-le")) <= 2 * 32_767
    assert long["note"].endswith("the whole text is in the JSONL export]")


def test_exports_state_the_zone_and_keep_a_repeated_hour_in_order(company):
    times = {"first": "05:30", "second": "06:30", "before": "03:59"}
    # Audit entries, which no retention period turns away.
    company.service.report(
        *(
            {"id": id, "type": "deployment.started", "time": f"2026-11-01T{at}:00Z"}
            for id, at in times.items()
        )
    )
    asked = {"q": "since:2026-11-01 until:2026-11-01", "tz": "America/New_York"}
    rows = rows_of(export(company.owner, "csv", **asked))
    assert [(row["id"], row["time"], row["local_time"], row["zone"]) for row in rows] == [
        ("second", "2026-11-01T06:30:00.000Z", "2026-11-01 01:30:00", "America/New_York"),
        ("first", "2026-11-01T05:30:00.000Z", "2026-11-01 01:30:00", "America/New_York"),
    ]
    (page,) = pages_of(export(company.owner, "pdf", **asked))
    assert "America/New_York" in page
    assert "From 2026-11-01 00:00:00 EDT until 2026-11-02 00:00:00 EST" in page
    assert re.search(r"01:30:00 EST.*second.*01:30:00 EDT.*first", page, re.DOTALL)


@pytest.mark.parametrize(
    ("hours", "unit", "bars"),
    [
        ([5.5, 6.5, 7], "minute", None),
        (
            [5.5, 6.5, 8],
            "hour",
            [("Nov 01, 01:00 EDT", 1), ("Nov 01, 01:00 EST", 1), ("Nov 01, 02:00 EST", 0)],
        ),
        ([3.9, 4, 28.9, 29, 100], "day", [("2026-10-31", 1), ("2026-11-01", 2), ("2026-11-02", 1)]),
        ([3.9, 4, 9_000], "month", [("Oct 2026", 1), ("Nov 2026", 1), ("Dec 2026", 0)]),
        ([-400_000, 0], "year", [("1981", 1), ("1982", 0), ("1983", 0)]),
    ],
)
def test_the_chart_counts_by_the_readers_own_hours_and_days(hours, unit, bars):
    times = [datetime(2026, 11, 1, tzinfo=UTC) + timedelta(hours=hour) for hour in hours]
    found_unit, found = histogram(times, ZoneInfo("America/New_York"))
    assert (found_unit, sum(count for _, count in found)) == (unit, len(times))
    assert bars is None or found[:3] == bars


def test_a_report_says_what_it_is_and_numbers_its_pages(company):
    spend = {"type": "run.ended", "usage": {"input_tokens": 10, "cost_usd": 0.0004}}
    company.service.report(FULL, *[spend] * 100, {"type": "run.ended", "usage": {"input_tokens": 5}})
    pages = pages_of(export(company.owner, "pdf", "category:run,approval"))
    for said in (company.name, "category:run,approval", "Olivia Owner", "All time", "Events by minute"):
        assert said in pages[0]
    assert re.search(
        r"Events\s+102.*entries\s+1.*Tokens\s+2,005.*1 unpriced\s+\$0\.79\s", pages[0], re.DOTALL
    )
    assert len(pages) > 2
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, 1))


def test_a_report_draws_any_script_and_keeps_text_as_text(company):
    plain = ["客户退款已批准, Größe", "환불 キャンセル", "Возврат Επιστροφή", "Shipped 🎉", "{nb} **a** (b\\"]
    shaped = ["تمت الموافقة", "ההחזר אושר", "धनवापसी", "อนุมัติ", "தமிழ்", "አማርኛ"]
    notes = [*plain, *shaped, "a\u202eb\0", "long " * 1_000, "\1" * 1_000]
    company.service.report(*({"type": "note.left", "note": note} for note in notes))
    text = "".join(pages_of(export(company.owner, "pdf", "category:note")))
    assert [note for note in plain if note.replace(" ", "") not in text.replace(" ", "")] == []
    assert set("".join(shaped)) <= set(text)
    assert set(re.findall(r"<U\+(\w{4})>", text)) == {"202E", "0000", "0001"}
    assert "[4,000 more characters]" in text.replace("\n", " ")


def test_too_large_a_report_is_refused_at_once_and_uses_no_allowance(company, monkeypatch):
    monkeypatch.setattr(report, "MOST_EVENTS", 3)
    company.service.report(*[{"type": "task.started"}] * 3, {"type": "task.failed"})
    assert "finds 4. Narrow it, or export it as CSV" in company.owner.refused(
        413, "GET", "/export", format="pdf", q="category:task"
    )
    assert company.owner.request("GET", "/export", format="pdf", q="status:started").content[:5] == b"%PDF-"
