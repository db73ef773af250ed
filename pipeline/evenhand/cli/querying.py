"""SQL on the archive, its index and roster, and the fleet page."""

import sys
from pathlib import Path

import click

from evenhand.api import querying
from evenhand.api.arguments import local, write_file
from evenhand.cli.options import archive_option
from evenhand.cli.root import main
from evenhand.errors import InputError

_FORMATS = ("table", "csv", "json", "parquet")


@main.command()
@click.argument("sql")
@archive_option
@click.option(
    "--format", "form", type=click.Choice(_FORMATS), help="By default that of --out's ending, or a table."
)
@click.option("--out", metavar="FILE", help="Write to this file, not to standard output.")
def query(sql: str, archive: str, form: str | None, out: str | None) -> None:
    """Run read-only DuckDB SQL on an archive. With - for SQL, it is read from standard input.

    Views: audits, latest, findings, groups, responses, scores, characters, story_verdicts, candidates,
    signoffs, waivers, waived, coverage, log.

    \b
    evenhand query "SELECT * FROM coverage WHERE status <> 'current'" --archive archive
    """
    from evenhand.archive.sql.output import written

    ending = Path(out or "").suffix.lower().removeprefix(".")
    form = form or (ending if ending in _FORMATS else "table")
    terminal = out is None and sys.stdout.isatty()
    if form == "parquet" and terminal:
        raise InputError("Parquet cannot be shown in a terminal. Add --out FILE.")
    if out is not None:
        _check_out(out, archive)
    if sql == "-":
        sql = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    pieces = written(querying.query(sql, archive), form, terminal=terminal)
    if out is None:
        sys.stdout.buffer.writelines(pieces)
    else:
        # All of it first, so that a value which cannot be written leaves an earlier file whole.
        write_file(out, b"".join(pieces))


def _check_out(out: str, archive: str) -> None:
    if "://" in out:
        raise InputError(f"--out is {out}, but it must be a local file.")
    if local(out).resolve().is_relative_to(local(archive).resolve()):
        raise InputError(
            f"--out is {out}, inside the archive, where a query never writes. Give another file."
        )


@main.command()
@archive_option
@click.option("--rebuild", is_flag=True, help="Make it anew from the audits, trusting nothing that it holds.")
def index(archive: str, rebuild: bool) -> None:
    """Bring the index that speeds up queries up to date."""
    click.echo(
        f"The index is up to date with the log's {querying.update_index(archive, rebuild=rebuild):,} entries."
    )


@main.command()
@click.argument("fleet", metavar="FLEET_FILE")
@click.option(
    "--check", is_flag=True, help="Only look for mistakes in it and its audit files. Writes nothing."
)
def roster(fleet: str, check: bool) -> None:
    """Record in the fleet's archive which models are in production.

    A fleet that takes models from a registry needs MLFLOW_TRACKING_URI.
    """
    from evenhand.report.text import count, one_line

    if check:
        querying.check_fleet(fleet)
        click.echo("The fleet file and its audit files are sound.")
        return
    recorded = querying.record_roster(fleet)
    for duty in recorded.duties:
        if duty.problem:
            click.echo(one_line(f"warning: {duty.model} / {duty.audit_name}: {duty.problem}"), err=True)
    models = count(len({duty.model for duty in recorded.duties}), "model")
    click.echo(f"The roster is entry {recorded.number}: {count(len(recorded.duties), 'audit')} of {models}.")


@main.command()
@archive_option
@click.option(
    "--out", metavar="DIR", help="Build it here, with copies of the reports. By default, in ARCHIVE/site."
)
def site(archive: str, out: str | None) -> None:
    """Build the fleet page: a static site of every model's checks, trends and due dates."""
    click.echo(f"Fleet page: {querying.build_site(archive, out)}")
