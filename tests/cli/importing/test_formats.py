import gzip
import json

import pytest

EVENTS = [
    {"id": "a", "type": "task.completed", "time": "2026-12-03T09:30:00Z", "note": 'Größe, "退款"'},
    {"id": "b", "type": "task.failed", "time": "2026-12-14T15:05:00Z", "note": "one} [two"},
]
LINES = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in EVENTS)
HEADER = "id,type,time,note\n"
FIRST = 'a,task.completed,2026-12-03T09:30:00Z,"Größe, ""退款"""\n'
SECOND = "b,task.failed,2026-12-14T15:05:00Z,one} [two\n"
CSV = HEADER + FIRST + SECOND


def delimited(mark):
    return CSV.replace(",", mark).replace(f"Größe{mark}", "Größe,")


FILES = {
    "json lines": LINES,
    "json lines, windows": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "json lines, joined files": LINES.replace("\n", "\n\ufeff"),
    "json lines, gzip": gzip.compress(LINES.encode()),
    "json lines, utf-16": LINES.encode("utf-16"),
    "json keys in another case": LINES.replace('"type"', '"Type"').replace('"time"', '"Timestamp"'),
    "array": json.dumps(EVENTS),
    "array, indented": json.dumps(EVENTS, indent=2),
    "a page of the api": json.dumps({"items": EVENTS, "next": None}),
    "objects as jq prints them": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "csv": CSV,
    "csv, byte-order mark": "\ufeff" + CSV,
    "csv, carriage returns": CSV.replace("\n", "\r"),
    "csv, gzip": gzip.compress(CSV.encode()),
    "semicolons": "sep=;\n" + delimited(";"),
    "tsv": delimited("\t"),
    "tsv as excel's unicode text": delimited("\t").replace("\n", "\r\n").encode("utf-16"),
    "headers in another case": "ID, Type, Created At, NOTE\n" + FIRST + SECOND,
    "blank rows": HEADER + "\n" + FIRST + ",,,\n" + SECOND + "\n\n",
    "a title above the header": "Events by type, December\n\n" + CSV,
    "the header again": HEADER + FIRST + HEADER + SECOND,
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_same_events_however_it_was_saved(show, name):
    ran = show(FILES[name])
    assert (ran.status, ran.lines) == (0, EVENTS)


@pytest.mark.parametrize("content", [CSV, gzip.compress(LINES.encode())])
def test_standard_input_is_read_like_a_file(wakelog, content):
    assert wakelog("import", "--show", "-", input=content).lines == EVENTS


def test_an_array_larger_than_a_read_keeps_every_event_and_its_line(show):
    events = [{"id": str(n), "type": "a.b", "note": '"{[\\' * (n % 50)} for n in range(3000)]
    ran = show("[\n" + ",\n".join(map(json.dumps, [*events, {"id": "no type"}])) + "\n]")
    assert ran.lines == events
    assert "line 3002: This row has no type" in ran.err


def test_the_all_activity_download_becomes_lifecycle_events(show):
    row = {
        "id": "e1", "assistant_id": "designer", "event_type": "wake", "trigger_type": "manual",
        "trigger_detail": {"by": "maya"}, "chat_session_id": None, "wake_cycle": 7,
        "created_at": "2026-12-03T09:30:00Z", "assistant_name": "Designer", "assistant_status": "running",
    }  # fmt: skip
    assert show(json.dumps([row], indent=2)).json == {
        "id": "e1", "type": "lifecycle.wake", "agent": "designer", "trigger": "manual", "wake_cycle": 7,
        "time": "2026-12-03T09:30:00Z", "payload": {"by": "maya"},
        "actor": {"kind": "agent", "id": "designer"},
    }  # fmt: skip


def test_columns_fill_nested_fields_and_the_rest_go_to_the_payload(show):
    ran = show(
        "id,type,actor,Model,Input tokens,Cost (USD),sensitive,payload.a.b,Ticket,version,amount\n"
        'x,Run.Ended,human:maya,large,"1,200",$0.50,yes,true,007,1.10,"1,200.50"\n'
    )
    assert ran.json == {
        "id": "x",
        "type": "run.ended",
        "actor": {"kind": "human", "id": "maya"},
        "usage": {"model": "large", "input_tokens": 1200, "cost_usd": 0.5},
        "sensitive": True,
        "payload": {"a": {"b": True}, "Ticket": "007", "version": "1.10", "amount": 1200.5},
    }
    assert "Columns kept in the payload: Ticket, version, amount." in ran.err


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (b"b,task.failed,,one,two\n", "5 cells and the header 4"),
        (b"b,task.failed,soon,\n", "time: 'soon' is not a time"),
        (b"Total,,,\n", "no type"),
        (b'b,task.failed,,"a"b"\n', "A quote in this row"),
        ("b,task.failed,,Größe\n".encode("cp1252"), "--encoding cp1252"),
    ],
)
def test_a_bad_table_row_is_named_and_its_neighbours_are_kept(show, bad, message):
    ran = show((HEADER + FIRST).encode() + bad + SECOND.encode())
    assert (ran.status, ran.lines) == (1, EVENTS)
    assert ran.err.startswith("line 3: ") and message in ran.err


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"type": "a.b", "payload": {"n": NaN}}', "at 'NaN'"),
        ('{"type": "a.b", "note": "cut', "incomplete"),
        ('{"type": "a.b", "nite": "x"}', "no field 'nite'"),
        ('{"type": "a.b", "actor": "maya"}', "human:NAME"),
        ("[1, 2]", "in braces"),
        pytest.param('{"type": "a.b", "payload": {"a": ' + "[" * 5000 + "]" * 5000 + "}}", "deep", id="deep"),
        pytest.param('{"type": "a.b", "note": "' + "x" * 5_000_000 + '"}', "256 KiB", id="huge"),
    ],
)
def test_a_bad_json_line_is_named_and_its_neighbours_are_kept(show, bad, message):
    ran = show(LINES.replace("\n", f"\n\n{bad}\n", 1))
    assert (ran.status, ran.lines) == (1, EVENTS)
    assert ran.err.startswith("line 3: ") and message in ran.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(EVENTS)[:-1], "cut short"),
        (json.dumps(EVENTS)[:-20], "never closes"),
        (gzip.compress(LINES.encode())[:-12], "incomplete gzip"),
        (b"PK\x03\x04\x14\x00\x06\x00" + bytes(range(256)), "save it as CSV"),
        ("name,when\nx,y\n", "`type` column"),
        ("type,note,note\na.b,x,y\n", "Two columns are named 'note'"),
    ],
    ids=range(6),
)
def test_a_broken_file_cannot_pass_for_whole(show, content, message):
    ran = show(content)
    assert ran.status == 1 and message in ran.err


def test_another_encoding_is_read_when_it_is_named(show):
    assert show("type,note\na.b,Größe\n".encode("cp1252"), "--encoding", "cp1252").json["note"] == "Größe"


def test_an_empty_file_is_pointed_out(show):
    assert "holds no events" in show("").err


def test_a_message_repeats_no_secret(show):
    secret = "ghp_" + "a1B2" * 9
    ran = show(f"type,time\na.b,{secret}\n")
    assert "[redacted]" in ran.err and secret[:12] not in ran.err


def test_rows_without_ids_keep_theirs_when_the_file_is_sorted_or_added_to(show):
    def ids(*notes):
        return [event["id"] for event in show("type,note\n" + "".join(f"a.b,{n}\n" for n in notes)).lines]

    before = ids("x", "y", "x")
    assert len(set(before)) == 3
    assert set(before) < set(ids("new", "y", "x", "x"))


def test_a_csv_export_loses_its_display_columns_and_a_cut_row_is_refused(show):
    ran = show(
        "ID,Type,Local Time,Zone,Seq,Reporter,Note,Payload,Payload.n\n"
        'a,a.b,2026-12-03 09:30,UTC,1,wakelog,\'=1+1,"{""n"":1}",1\n'
        "b,a.b,09:30,UTC,2,wakelog,Long [cut to fit a cell: the whole text is in the JSONL export],,\n"
    )
    assert ran.lines == [{"id": "a", "type": "a.b", "note": "=1+1", "payload": {"n": 1}}]
    assert ran.err.startswith("line 3: Note: The export cut this")
