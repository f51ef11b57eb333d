"""RFC 6962's Merkle tree: roots, proofs, and the checking of proofs. It touches no storage."""

from collections.abc import Callable, Sequence
from hashlib import sha256

Subtree = Callable[[int, int], bytes]
"""The root over the leaves from a start up to an end."""

EMPTY_ROOT = sha256().digest()


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def root_of(hashes: Sequence[bytes]) -> bytes:
    while len(hashes) > 1:
        unpaired = hashes[len(hashes) & ~1 :]
        hashes = [*map(node_hash, hashes[::2], hashes[1::2]), *unpaired]
    return hashes[0] if hashes else EMPTY_ROOT


class Frontier:
    """The root of leaves that are seen one at a time, in memory that grows only with the tree's height."""

    def __init__(self) -> None:
        self.size = 0
        self._peaks: list[bytes] = []

    def append(self, hash: bytes) -> None:
        carry = self.size
        while carry & 1:
            hash = node_hash(self._peaks.pop(), hash)
            carry >>= 1
        self._peaks.append(hash)
        self.size += 1

    @property
    def root(self) -> bytes:
        root = self._peaks[-1] if self._peaks else EMPTY_ROOT
        for peak in reversed(self._peaks[:-1]):
            root = node_hash(peak, root)
        return root


def left_width(size: int) -> int:
    """The largest power of two below `size`."""
    return 1 << (size - 1).bit_length() - 1


def inclusion_proof(subtree: Subtree, leaf: int, size: int) -> list[bytes]:
    return [subtree(*sibling) for sibling in _siblings(leaf, size)]


def proves_inclusion(proof: Sequence[bytes], hash: bytes, leaf: int, size: int, root: bytes) -> bool:
    if not 0 <= leaf < size or len(proof) != len(siblings := _siblings(leaf, size)):
        return False
    for (start, _), other in zip(siblings, proof, strict=True):
        hash = node_hash(other, hash) if start < leaf else node_hash(hash, other)
    return hash == root


def consistency_proof(subtree: Subtree, old_size: int, size: int) -> list[bytes]:
    if not 0 < old_size < size:
        return []
    shared, siblings = _last_shared(old_size, size)
    # A shared subtree that starts at 0 is the whole old tree, whose root the verifier has.
    return [subtree(*span) for span in ([shared] if shared[0] else []) + siblings]


def proves_consistency(
    proof: Sequence[bytes], old_size: int, old_root: bytes, size: int, root: bytes
) -> bool:
    if not 0 < old_size < size:
        return not proof and old_size <= size and old_root == (root if old_size else EMPTY_ROOT)
    shared, siblings = _last_shared(old_size, size)
    hashes = list(proof) if shared[0] else [old_root, *proof]
    if len(hashes) != len(siblings) + 1:
        return False
    old = new = hashes[0]
    for (start, _), other in zip(siblings, hashes[1:], strict=True):
        if start < old_size:
            old, new = node_hash(other, old), node_hash(other, new)
        else:
            new = node_hash(new, other)
    return (old, new) == (old_root, root)


_Span = tuple[int, int]


def _siblings(leaf: int, size: int) -> list[_Span]:
    """The subtrees beside the path from a leaf up to the root."""
    start, end = 0, size
    siblings = []
    while end - start > 1:
        middle = start + left_width(end - start)
        siblings.append((middle, end) if leaf < middle else (start, middle))
        start, end = (start, middle) if leaf < middle else (middle, end)
    return siblings[::-1]


def _last_shared(old_size: int, size: int) -> tuple[_Span, list[_Span]]:
    """The largest subtree that ends where the old tree did, and those beside the path up from it."""
    siblings = _siblings(old_size - 1, size)
    start = old_size - 1
    while siblings[0][0] < start:
        start = siblings.pop(0)[0]
    return (start, old_size), siblings
