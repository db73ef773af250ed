"""Keys, and proof that an archive has not been altered."""

import sys
from typing import Any

import click

import evenhand
from evenhand.cli.options import archive_option, trust_option
from evenhand.cli.root import main, say


@main.command()
@click.argument("file")
def keygen(file: str) -> None:
    """Write a private key for signing an archive's log, and its public key as FILE.pub."""
    signer = evenhand.keygen(file)
    say(f"Private key: {file} (keep it secret)", f"Public key: {file}.pub ({signer})")


@main.command()
@archive_option
@trust_option
@click.option(
    "--signed-from", type=int, metavar="N", help="The entry at which signing began, if not the first."
)
@click.option("--checkpoint", metavar="FILE", help="Require all that the archive held when this was saved.")
@click.option("--save-checkpoint", metavar="FILE", help="Write one, if all is well. Keep it elsewhere.")
def verify(archive: str, **options: Any) -> None:
    """Check an archive or a copy of one. Exit 1, naming each object, if it has been altered."""
    result = evenhand.verify(archive, **options)
    say(*(f"leftover: {remark.key}: {remark.text}" for remark in result.leftovers))
    say(*(f"PROBLEM: {remark.key} {remark.text}" for remark in result.problems))
    say(*(f"note: {limit}" for limit in result.limits))
    say(*(f"Entries signed by {signer}: {entries:,}" for signer, entries in result.signers.items()))
    counts = f"Entries: {result.entries:,}; audits: {result.audits:,}; files: {result.files:,}"
    say(f"{counts}; leftovers: {len(result.leftovers):,}; problems: {len(result.problems):,}")
    say("Verified." if result.ok else "NOT VERIFIED: the archive has been altered or damaged.")
    sys.exit(0 if result.ok else 1)
