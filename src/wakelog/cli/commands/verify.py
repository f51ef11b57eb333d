from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Annotated

import typer

from wakelog import Client
from wakelog.audit import verify as checks
from wakelog.audit.checkpoints import Checkpoint, VerifierKey
from wakelog.audit.evidence import RECEIPT_HEADING
from wakelog.audit.files import save
from wakelog.audit.merkle import proves_consistency
from wakelog.cli.options import DEFAULT_URL, Url
from wakelog.cli.terminal import safe_json, say
from wakelog.model.audit import ConsistencyProof
from wakelog.model.problems import BadInput

app = typer.Typer()


@app.command()
def verify(
    file: Annotated[
        Path | None, typer.Argument(help="A bundle or a receipt. Without one, the server is checked.")
    ] = None,
    *,
    key: Annotated[
        str,
        typer.Option(
            metavar="VERIFIER_KEY", envvar="WAKELOG_VERIFIER_KEY", help="From the Audit trail page."
        ),
    ],
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An earlier checkpoint. Checking a server saves the new one here."),
    ] = None,
    entries: Annotated[
        bool, typer.Option("--entries", help="Check the server's every entry too. It counts as an export.")
    ] = False,
    url: Url = DEFAULT_URL,
    api_key: Annotated[
        str | None, typer.Option(metavar="KEY", envvar="WAKELOG_KEY", help="Your key, to reach the server.")
    ] = None,
) -> None:
    """Check the audit trail: a file offline, or a running server. Any fault exits with 1."""
    verifier = VerifierKey.read(key)
    if file is not None:
        _check_file(file, verifier, _read_checkpoint(checkpoint, verifier) if checkpoint else None)
        return
    if checkpoint is None:
        raise BadInput("Name a bundle or receipt, or --checkpoint FILE to check the server against.")
    earlier = _read_checkpoint(checkpoint, verifier) if checkpoint.exists() else None
    with Client(url, api_key) as client:
        note = (_check_entries if entries else _check_growth)(client, verifier, earlier)
    save(checkpoint, note.encode())
    say(f"Saved the new checkpoint in {checkpoint}.")


def _read_checkpoint(path: Path, verifier: VerifierKey) -> Checkpoint:
    with path.open(encoding="utf-8", errors="replace") as file:
        return verifier.open(file.read(checks.LONGEST_LINE), "The earlier checkpoint")


def _check_file(path: Path, verifier: VerifierKey, earlier: Checkpoint | None) -> None:
    with path.open("rb") as file:
        if not file.peek().startswith(RECEIPT_HEADING.encode()):
            _check_bundle(file, verifier, earlier)
            return
        if earlier is not None:
            raise BadInput("A receipt holds too little to compare with another checkpoint. Use a bundle.")
        now, entry = checks.verify_receipt(file.read(checks.LONGEST_LINE).decode(errors="replace"), verifier)
    say(f"Verified: this entry is among the {now.size:,} that were signed for {now.origin}.")
    typer.echo(safe_json(entry.decode(errors="replace")))
    say("A receipt cannot rule out that the entry was amended, or that others were shown another trail.")


def _check_bundle(file: IO[bytes], verifier: VerifierKey, earlier: Checkpoint | None) -> str:
    now, note, removed = checks.verify_bundle(file, verifier, earlier)
    say(f"Verified: the {now.size:,} entries of {now.origin} are as they were signed.")
    if removed:
        say(f"Purged or erased, and accounted for: {removed:,} of them.")
    _tell_history(earlier, now)
    return note


def _check_entries(client: Client, verifier: VerifierKey, earlier: Checkpoint | None) -> str:
    with TemporaryDirectory() as folder:
        client.download("/audit/bundle", bundle := Path(folder, "bundle"))
        with bundle.open("rb") as file:
            return _check_bundle(file, verifier, earlier)


def _check_growth(client: Client, verifier: VerifierKey, earlier: Checkpoint | None) -> str:
    asked = {"old_size": earlier.size if earlier else 0}
    reply: ConsistencyProof = client.request("GET", "/audit/consistency", params=asked, into=ConsistencyProof)
    now = verifier.open(reply.checkpoint)
    if earlier is not None:
        alike = proves_consistency(reply.proof, earlier.size, earlier.root, now.size, now.root)
        checks.check_growth(earlier, now, alike)
    say(f"Verified: the server signed {now.size:,} entries for {now.origin}. Their content was not read.")
    _tell_history(earlier, now)
    return reply.checkpoint


def _tell_history(earlier: Checkpoint | None, now: Checkpoint) -> None:
    if earlier is None:
        say(
            "Without an earlier checkpoint, this cannot rule out that whoever holds the signing key "
            "rewrote the trail or cut off its newest entries."
        )
        return
    say(f"The first {earlier.size:,} are those of the earlier checkpoint.")
    if earlier.origin != now.origin:
        say("The trail was restored or started over since then. Its admin.origin_started entry says why.")
