"""`wakelog verify` on files that are made here, with no server."""

import random
from base64 import b64encode

import msgspec
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from wakelog.audit import merkle
from wakelog.audit.checkpoints import Checkpoint, VerifierKey
from wakelog.audit.evidence import Line, Receipt

NAME = "wakelog/acme"
PRIVATE = Ed25519PrivateKey.from_private_bytes(bytes(32))
KEY = VerifierKey(NAME, PRIVATE.public_key().public_bytes_raw()).text
SALT = b"s" * 16


def entry(index, **fields):
    fields = {"type": "deployment.completed", "reporter": "service:ci", "note": f"Release {index}"} | fields
    json = msgspec.json.encode(fields | {"audit": index})
    return Line(index, merkle.leaf_hash(SALT + json), SALT, msgspec.Raw(json))


def purge(index, entries, **fields):
    return entry(
        index, **{"type": "audit.purged", "reporter": "wakelog", "payload": {"entries": entries}} | fields
    )


def removed(line):
    return Line(line.index, line.leaf)


def note(lines, origin=NAME, private=PRIVATE):
    return Checkpoint(origin, len(lines), merkle.root_of([line.leaf for line in lines])).signed(NAME, private)


def file_of(lines, signed=None):
    return msgspec.json.Encoder().encode_lines([*lines, Line(checkpoint=signed or note(lines))])


TRAIL = [entry(index) for index in range(8)]
SIGNED = note(TRAIL)
HONEST = file_of(TRAIL)
RENUMBERED = [Line(index, line.leaf, SALT, line.entry) for index, line in enumerate(TRAIL[:3] + TRAIL[4:])]
STRANGER = Ed25519PrivateKey.from_private_bytes(b"x" * 32)
FAULTS = {
    "(edit). Entry 3, on line 4,": HONEST.replace(b"Release 3", b"Release 9"),
    "(edit). The entries are not": file_of([*TRAIL[:3], entry(3, note="Other"), *TRAIL[4:]], SIGNED),
    "(edit). Entry 0, on line 1, is not as": HONEST.replace(
        b'"entry":', b'"entry":{"note":"Decoy"},"entry":', 1
    ),
    "(gap). Entry 3 is not": file_of(TRAIL[:3] + TRAIL[4:], SIGNED),
    "(gap). Entry 0 is not": file_of(TRAIL[1:], SIGNED),
    "(reordering). Line 3 holds entry 3": file_of([TRAIL[n] for n in (0, 1, 3, 2, 4, 5, 6, 7)], SIGNED),
    "(reordering). Entry 3, on line 4, was written as entry 4": file_of(RENUMBERED),
    "(added entry). Line 4 holds entry 2 again": file_of(TRAIL[:3] + TRAIL[2:], SIGNED),
    "(added entry). The file has 9": file_of([*TRAIL, entry(8)], SIGNED),
    "(added entry). Line 10 follows": HONEST + HONEST,
    "(cut-off tail). The file has 6 entries, but 8": file_of(TRAIL[:6], SIGNED),
    "(cut-off tail). The file ends after 8": HONEST[: HONEST.index(b'{"checkpoint"')],
    "(cut-off tail). The file ends after 0": b"",
    "(cut-off tail). The file ends in the middle of line 9": HONEST[:-20],
    "(missing entry). Entry 5 ": file_of([*TRAIL[:5], removed(TRAIL[5]), *TRAIL[6:]]),
    "(missing entry). Entry 1 ": file_of([*map(removed, TRAIL[:2]), purge(2, "0")]),
    "(missing entry). Entry 2 ": file_of([TRAIL[0], purge(1, "0-999999999999999999999"), removed(TRAIL[2])]),
    "(missing entry). Entry 0 is": file_of([removed(TRAIL[0]), purge(1, "0", imported=True)]),
    "(missing entry). Entry 0": file_of([removed(TRAIL[0]), purge(1, "0", reporter="service:ci")]),
    "(signature). The checkpoint does not match": HONEST.replace(b"acme\\n8\\n", b"acme\\n9\\n"),
    "(signature). The checkpoint is not signed": file_of(TRAIL, note(TRAIL, private=STRANGER)),
    "(signature). The checkpoint is not": file_of(TRAIL, note(TRAIL, origin="wakelog/acme-2")),
    "(malformed). Line 1 ": b'{"id":"an export, not a bundle"}\n',
    "(malformed). Line 2 ": HONEST.replace(b"\n", b"\n" + b'{"entry":' + b"[" * 100_000 + b"\n", 1),
}


@pytest.fixture
def verify(wakelog, tmp_path):
    def run(content, earlier=None, key=KEY):
        (tmp_path / "file").write_bytes(content)
        (tmp_path / "earlier").write_text(earlier or "")
        options = ["--checkpoint", tmp_path / "earlier"] if earlier else []
        return wakelog("verify", tmp_path / "file", "--key", key, *options)

    return run


def test_an_honest_bundle_passes_and_says_what_it_cannot_rule_out(verify):
    alone, compared = verify(HONEST), verify(HONEST, note(TRAIL[:5]))
    assert (alone.status, compared.status) == (0, 0)
    assert "the 8 entries of wakelog/acme" in alone.out
    assert "cannot rule out" in alone.out
    assert "cannot rule out" not in compared.out


def test_removed_entries_pass_when_a_later_purge_accounts_for_them(verify):
    ran = verify(
        file_of([*map(removed, TRAIL[:3]), TRAIL[3], removed(TRAIL[4]), purge(5, "0-2,4")]), note(TRAIL[:5])
    )
    assert ran.status == 0
    assert "accounted for: 4 " in ran.out


@pytest.mark.parametrize("fault", FAULTS)
def test_the_first_fault_is_named(verify, fault):
    ran = verify(FAULTS[fault])
    assert (ran.status, ran.out) == (1, "")
    assert fault in ran.err


@pytest.mark.parametrize(
    ("fault", "lines", "origin"),
    [
        ("fork", [*TRAIL[:3], entry(3, note="Rewritten"), *TRAIL[4:]], NAME),
        ("cut-off tail", TRAIL[:5], NAME),
        ("new origin", TRAIL[:5], f"{NAME}/1f"),
    ],
)
def test_what_the_keys_holder_signs_anew_fails_only_against_an_earlier_checkpoint(
    verify, fault, lines, origin
):
    content = file_of(lines, note(lines, origin))
    assert verify(content).status == 0
    assert f"({fault})" in verify(content, note(TRAIL[:6])).err


def test_a_witnesss_signature_beside_ours_is_let_through(verify):
    cosigned = f"{SIGNED}— witness.example {b64encode(bytes(76)).decode()}\n"
    assert verify(HONEST, cosigned).status == 0


def test_a_receipt_passes_only_as_it_was_given(verify):
    leaves = [line.leaf for line in TRAIL]
    proof = merkle.inclusion_proof(lambda start, end: merkle.root_of(leaves[start:end]), 5, 8)
    receipt = Receipt(SALT + bytes(TRAIL[5].entry), 5, proof, SIGNED)
    assert '"note":"Release 5"' in verify(receipt.text.encode()).out
    for changed in (receipt._replace(leaf=4), receipt._replace(salted_entry=SALT + bytes(TRAIL[4].entry))):
        assert "(edit)" in verify(changed.text.encode()).err
    assert "(malformed)" in verify(receipt.text.encode()[:150]).err


def test_a_key_or_checkpoint_that_is_none_is_refused(verify):
    assert "not a verifier key" in verify(HONEST, key=KEY.replace("acme", "acne")).err
    assert "The earlier checkpoint is not a signed" in verify(HONEST, "Hello").err


def test_no_changed_byte_of_an_entry_passes(verify):
    dice = random.Random(5)
    for _ in range(150):
        damaged = bytearray(HONEST)
        damaged[dice.randrange(HONEST.index(b'{"checkpoint"'))] ^= dice.randrange(1, 256)
        assert "Not verified" in verify(bytes(damaged)).err
