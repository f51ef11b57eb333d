from tests.support.exports import export, pages_of, rows_of
from tests.support.retention import aged, sign_off
from tests.support.trail import bundle, checkpoint, fetch, lines_of, verified, verifier_key
from wakelog.audit.verify import verify_receipt

PAYLOAD = {"z": 1e-7, "a": [10**30, 480.0, None], "archived": False, "text": "退款 \0 \u2028 \n"}


def test_an_honest_bundle_passes_after_archiving_a_purge_and_an_erasure(company):
    fields = {"payload": PAYLOAD, "usage": {"model": "m", "input_tokens": 0, "cost_usd": 0.1}}
    company.service.report(
        *(
            aged(200, id, "approval.answered", note=f"About {id}", **fields)
            for id in ("kept", "zebra", "okapi")
        ),
        aged(0, "quagga", "credential.accessed", note="About quagga"),
    )
    before = checkpoint(company)
    sign_off(company, "archive", "category:approval")
    assert company.owner.get("/events/kept")["archived"]
    assert verified(company, before).removed == 0
    sign_off(company, "purge", "id:zebra")
    sign_off(company, "erase", "id:okapi,quagga")
    assert verified(company, before).removed == 3
    content = bundle(company)
    assert [word for word in (b"About zebra", b"About okapi", b"About quagga") if word in content] == []
    receipt = fetch(company.owner, "/audit/entries/kept/receipt").decode()
    assert b"About kept" in verify_receipt(receipt, verifier_key(company))[1]
    company.owner.refused(409, "GET", "/audit/entries/quagga/receipt")
    assert company.page("/audit/entry", id="quagga").status_code == 200


def test_exports_reach_into_the_archive(company):
    note = "客户退款已批准, Größe"
    company.service.report(aged(200, "old", note=note), aged(1, "new", note=note))
    assert company.owner.post("/retention/run")["archived"] == 1
    assert lines_of(export(company.owner, "jsonl", "退款")) == company.owner.search("退款")
    rows = rows_of(export(company.owner, "csv", "GRÖSSE"))
    assert [(row["id"], row["archived"]) for row in rows] == [("new", "false"), ("old", "true")]
    assert pages_of(export(company.owner, "pdf", "größe"))[0].count(note) == 2
