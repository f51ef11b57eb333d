"""The audit trail as `verify` would see it, its stored subtrees, and the last checkpoint that was signed."""

from collections.abc import Iterator

from wakelog.audit import bundles, origins, signer, tree
from wakelog.audit.checkpoints import Checkpoint, VerifierKey
from wakelog.audit.faults import Fault
from wakelog.audit.key_file import key_path, read_key
from wakelog.audit.verify import Trail
from wakelog.storage.reader import Reader


def faults(reader: Reader) -> Iterator[str]:
    origin, size = origins.current(reader), tree.size(reader)
    last = None
    if origin.public_key is not None:
        path = key_path(reader.settings)
        if not path.exists() or read_key(path).public_key().public_bytes_raw() != origin.public_key:
            yield f"The trail's signing key is not at {path}."
        last = signer.last_signed(
            reader.settings, origin.name, VerifierKey(origin.key_name, origin.public_key)
        )
    for span in tree.wrong_subtrees(reader):
        yield f"The stored hash over entries {span[0]:,} to {span[-1]:,} does not match those below it."
    trail = Trail(last.size if last else 0)
    try:
        for start in range(0, size, bundles.PAGE):
            for line in bundles.lines(reader, start, min(start + bundles.PAGE, size)):
                if line.index != trail.size:
                    break
                trail.add(line)
        if trail.size < size:
            raise Fault("gap", f"The leaf of entry {trail.size:,} is missing.")
        trail.conclude(Checkpoint(origin.name, size, trail.root), "", last)
    except Fault as fault:
        yield fault.detail
