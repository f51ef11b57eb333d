import io
from base64 import b64decode
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from sigstore._internal.merkle import verify_merkle_inclusion
from sigstore._internal.rekor.checkpoint import verify_checkpoint
from sigstore.errors import VerificationError

from tests.support.trail import (
    bundle,
    checkpoint,
    deployments,
    fetch,
    lines_of,
    run_sql,
    verified,
    verifier_key,
)
from wakelog.audit import bundles, merkle
from wakelog.audit.evidence import Receipt
from wakelog.audit.faults import Fault
from wakelog.audit.removal import record_removal
from wakelog.audit.verify import verify_bundle, verify_receipt
from wakelog.model.events import encode
from wakelog.storage import bodies
from wakelog.storage.transaction import WAKELOG


def index_of(company, id):
    return company.owner.get(f"/events/{id}")["audit"]


def test_the_stored_tree_gives_the_plain_ones_roots_and_proofs_at_every_height(company):
    key, checkpoints = verifier_key(company), []
    for batch, count in enumerate([1, 60, 3, 130, 4_000, 70]):
        company.service.report(*deployments(count, f"b{batch}-"), {"type": "task.started"})
        checkpoints.append(checkpoint(company))
    leaves = [b64decode(line["leaf"]) for line in lines_of(bundle(company))[:-1]]
    for old in checkpoints:
        assert old.root == merkle.root_of(leaves[: old.size])
        reply = company.owner.get("/audit/consistency", old_size=old.size)
        new = key.open(reply["checkpoint"])
        assert merkle.proves_consistency(list(map(b64decode, reply["proof"])), *old[1:], *new[1:])
    for id in ("b0-0", "b3-64", "b4-3999", "b5-69"):
        reply = company.owner.get(f"/audit/entries/{id}/proof")
        proof, now = list(map(b64decode, reply["proof"])), key.open(reply["checkpoint"])
        assert merkle.proves_inclusion(proof, leaves[reply["index"]], reply["index"], now.size, now.root)


def test_sigstores_verifier_accepts_our_proofs_and_checkpoints(company):
    company.service.report(*deployments(150))
    _, key_id, public = company.owner.get("/audit/key")["key"].split("+", 2)
    key = Ed25519PublicKey.from_public_bytes(b64decode(public)[1:])
    keyring = SimpleNamespace(verify=lambda key_id, signature, data: key.verify(signature, data))
    for id in ("d0", "d77", "d149"):
        receipt = Receipt.read(fetch(company.owner, f"/audit/entries/{id}/receipt").decode())
        _, size, root = receipt.checkpoint.split("\n")[:3]
        inner = SimpleNamespace(
            canonicalized_body=receipt.salted_entry,
            log_id=SimpleNamespace(key_id=bytes.fromhex(key_id)),
            inclusion_proof=SimpleNamespace(
                log_index=receipt.leaf,
                tree_size=int(size),
                root_hash=b64decode(root),
                hashes=receipt.proof,
                checkpoint=SimpleNamespace(envelope=receipt.checkpoint),
            ),
        )
        verify_merkle_inclusion(SimpleNamespace(_inner=inner))
        verify_checkpoint(keyring, SimpleNamespace(_inner=inner))
        inner.canonicalized_body += b" "
        with pytest.raises(VerificationError):
            verify_merkle_inclusion(SimpleNamespace(_inner=inner))


def test_a_bundle_holds_each_entry_as_stored_and_its_own_export(company):
    payload = {"z": 1e-7, "a": [10**30, 480.0], "archived": True, "text": "退款 \0 \u2028 \n"}
    company.service.report(
        {"id": "odd", "type": "approval.answered", "payload": payload, "usage": {"cost_usd": 0.1}}
    )
    stored = company.owner.get("/events/odd")
    content = bundle(company)
    *entries, _ = lines_of(content)
    assert entries[stored["audit"]]["entry"] | {"archived": False} == stored
    assert entries[-1]["entry"]["payload"] == {"format": "bundle", "query": ""}
    assert verify_bundle(io.BytesIO(content), verifier_key(company)).checkpoint == checkpoint(company)
    company.owner.refused(429, "GET", "/export")


def test_a_receipt_proves_one_entry_and_goes_on_record(company):
    company.service.report(*deployments(5))
    receipt = fetch(company.owner, "/audit/entries/d3/receipt").decode()
    assert b'"note":"Release 3"' in verify_receipt(receipt, verifier_key(company))[1]
    (export,) = company.owner.search("type:audit.exported")
    assert export["payload"] == {"format": "receipt", "query": "id:d3"}


def test_an_entry_that_was_changed_in_the_database_is_named(company):
    company.service.report(*deployments(5))
    event = company.owner.get("/events/d2") | {"note": "Nothing happened."}
    changing = "UPDATE events SET body = ? WHERE seq = ? AND company = ?"
    company.write(run_sql, changing, bodies.pack(encode(event)), event["seq"])
    with pytest.raises(Fault, match=rf"\(edit\). Entry {event['audit']},"):
        verified(company)
    assert "damaged" in company.owner.refused(503, "GET", "/audit/entries/d2/receipt")


def test_any_number_of_scattered_removals_is_accounted_for(company):
    company.service.report(*deployments(1_300))
    before, first = checkpoint(company), index_of(company, "d0")
    company.write(record_removal, WAKELOG, range(first, first + 1_300, 2), action="purge")
    assert len(company.owner.search("type:audit.purged")) == 2
    assert verified(company, before).removed == 650
    assert lines_of(bundle(company))[first].keys() == {"index", "leaf"}
    assert "erased" in company.owner.refused(409, "GET", "/audit/entries/d0/receipt")


def test_an_imported_purge_accounts_for_nothing(company):
    company.service.report(*deployments(3))
    index = index_of(company, "d1")
    forged = {"type": "audit.purged", "reporter": "wakelog", "payload": {"entries": str(index)}}
    company.service.post("/events", forged, **{"import": "true"})
    company.write(run_sql, "UPDATE audit_leaves SET salt = NULL WHERE leaf = ? AND company = ?", index)
    with pytest.raises(Fault, match=rf"\(missing entry\). Entry {index} "):
        verified(company)


def test_a_bundle_verifies_though_entries_are_purged_while_it_is_read(company, monkeypatch):
    company.service.report(*deployments(30))
    late, read_lines = index_of(company, "d29"), bundles.lines

    def purging_meanwhile(reader, start, end):
        if start == 0:
            company.write(record_removal, WAKELOG, [late], action="purge")
        return read_lines(reader, start, end)

    monkeypatch.setattr(bundles, "PAGE", 10)
    monkeypatch.setattr(bundles, "lines", purging_meanwhile)
    assert verified(company).removed == 1
