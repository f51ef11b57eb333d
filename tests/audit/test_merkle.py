from hashlib import sha256

import pytest

from wakelog.audit import merkle
from wakelog.audit.leaves import read_runs, runs, sealed, write_runs

LEAVES = [merkle.leaf_hash(b"%d" % number) for number in range(34)]
OTHER = merkle.leaf_hash(b"other")


def by_the_book(hashes):
    """RFC 6962, section 2.1."""
    if len(hashes) < 2:
        return hashes[0] if hashes else sha256().digest()
    split = max(2**power for power in range(10) if 2**power < len(hashes))
    return sha256(b"\x01" + by_the_book(hashes[:split]) + by_the_book(hashes[split:])).digest()


def subproof(old, hashes, whole=True):
    """RFC 6962, section 2.1.2."""
    if old == len(hashes):
        return [] if whole else [by_the_book(hashes)]
    split = max(2**power for power in range(10) if 2**power < len(hashes))
    if old <= split:
        return [*subproof(old, hashes[:split], whole), by_the_book(hashes[split:])]
    return [*subproof(old - split, hashes[split:], False), by_the_book(hashes[:split])]


def subtree(start, end):
    return merkle.root_of(LEAVES[start:end])


def spoiled(proof):
    yield [*proof, OTHER]
    for place in range(len(proof)):
        yield [*proof[:place], OTHER, *proof[place + 1 :]]
        yield [*proof[:place], *proof[place + 1 :]]


def test_every_way_to_a_root_agrees_with_the_rfc():
    frontier = merkle.Frontier()
    for size, leaf in enumerate(LEAVES):
        assert frontier.root == subtree(0, size) == by_the_book(LEAVES[:size])
        frontier.append(leaf)


def test_an_inclusion_proof_holds_for_its_own_leaf_and_place_only():
    for size in range(1, len(LEAVES)):
        root = subtree(0, size)
        for leaf in range(size):
            proof = merkle.inclusion_proof(subtree, leaf, size)
            assert merkle.proves_inclusion(proof, LEAVES[leaf], leaf, size, root)
            assert not merkle.proves_inclusion(proof, OTHER, leaf, size, root)
            assert not merkle.proves_inclusion(proof, LEAVES[leaf], leaf + 1, size, root)
            assert not any(
                merkle.proves_inclusion(bad, LEAVES[leaf], leaf, size, root) for bad in spoiled(proof)
            )


def test_a_consistency_proof_is_the_rfcs_and_holds_for_its_own_two_trees_only():
    for size in range(1, len(LEAVES)):
        root = subtree(0, size)
        for old in range(1, size + 1):
            proof, old_root = merkle.consistency_proof(subtree, old, size), subtree(0, old)
            assert proof == subproof(old, LEAVES[:size])
            assert merkle.proves_consistency(proof, old, old_root, size, root)
            assert not merkle.proves_consistency(proof, old, OTHER, size, root)
            assert not merkle.proves_consistency(proof, old, old_root, size, OTHER)
            assert not any(
                merkle.proves_consistency(bad, old, old_root, size, root) for bad in spoiled(proof)
            )


def test_any_tree_extends_the_empty_one_and_none_a_larger_one():
    assert merkle.proves_consistency([], 0, merkle.EMPTY_ROOT, 5, subtree(0, 5))
    assert not merkle.proves_consistency([], 6, subtree(0, 5), 5, subtree(0, 5))


@pytest.mark.parametrize("archived", [b"true", b"false"])
def test_a_leaf_leaves_out_the_events_own_archived_field_and_not_its_payloads(archived):
    json = b'{"payload":{"a":1,"archived":true},"seq":1,"archived":%b,"imported":true}' % archived
    assert sealed(json) == b'{"payload":{"a":1,"archived":true},"seq":1,"imported":true}'


def test_removed_entries_are_written_as_runs():
    assert write_runs(runs([7, 0, 1, 2, 2, 9, 10])) == "0-2,7,9-10"
    assert [leaf for run in read_runs("0-2,7,9-10") for leaf in run] == [0, 1, 2, 7, 9, 10]
