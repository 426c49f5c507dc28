"""etl export facts, etl merge and etl forget."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import etl
from etl.cli.figures import shortened
from etl.cli.options import (
    PATH,
    db_option,
    format_options,
    formats,
    scope_options,
)
from etl.cli.output import note, print_json, print_rows, say, warn

if TYPE_CHECKING:
    from etl.team.exporting import ExportedFacts
    from etl.team.forgetting import Forgotten
    from etl.team.merging import Merged

MOST_SHOWN = 20


@click.command()
@click.option("--out", type=PATH, metavar="DIR", help="The bundle's folder: one for each store.")
@click.option("--with-text", is_flag=True, help="Add the archive: prompts, conversation, commands, edits and output.")
@click.option("--no-knowledge", is_flag=True, help="Leave out knowledge entries, which quote what was said and run.")
@click.option("--dry-run", is_flag=True, help="Show what would leave the machine, and write nothing.")
@click.option("--user", metavar="NAME", help="The author. Default: the config file's `user`, else the login name.")
@formats("table", "json")
@scope_options
def export_facts(out: Path | None, no_knowledge: bool, format: str, **choice: Any) -> None:
    """Write a Parquet bundle for teammates or a warehouse.

    It holds usage, the ledger, active knowledge and structured facts, under your name. Prompts, conversation, commands,
    edits and tool output stay on this machine, except what a knowledge entry quotes.
    """
    if out is None and not choice["dry_run"]:
        raise click.UsageError("name the bundle's folder with --out DIR, or look first with --dry-run")
    done = etl.export_facts(out, with_knowledge=not no_knowledge, **choice)
    if format == "json":
        print_json(done)
    elif done.is_written:
        counts = ", ".join(f"{table.name} {table.rows:,}" for table in done.tables)
        say(f"Wrote {_scope(done)} to {done.path}.\nRows: {counts}.")
    else:
        _print_contents(done)
    for warning in done.warnings:
        warn(warning)
    if not any(table.rows for table in done.tables):
        warn(f"the store has nothing of its own for {done.project or 'any project'}; the bundle is empty")
    elif done.with_text:
        warn("the bundle has prompts, conversation, commands, edits and tool output, with known secrets redacted")


def _scope(done: "ExportedFacts") -> str:
    return f"the bundle of {done.user} for {done.project or 'all projects'}"


def _print_contents(done: "ExportedFacts") -> None:
    say(f"Nothing was written. This is what {_scope(done)} would hold.\n")
    print_rows([{"table": one.name, "rows": one.rows, "columns": one.columns} for one in done.tables], "table")
    sections = {
        "Projects": done.projects,
        "Facts": [", ".join(done.predicates)],
        "Titles of work": list(dict.fromkeys(done.titles)),
        "Knowledge entries, in full": done.knowledge,
    }
    for heading, lines in sections.items():
        if any(lines):
            say(f"\n{heading}")
            say("\n".join(f"  {' '.join(line.split())}" for line in lines))
    if not done.with_text:
        say("\nFile paths, host names, branch names and commit subjects go too.")
        say("Prompts, conversation, commands, edits and tool output stay here, except what an entry quotes.")


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=PATH)
@format_options
@db_option
def merge(folders: tuple[Path, ...], format: str, db: Path | None) -> None:
    """Take teammates' bundles into the store.

    DIR is a bundle, or a folder with bundles below it. Order and repeats do not matter, and a shared session counts
    once. A damaged or too new bundle is refused whole: the others are merged, and the exit status is 1.
    """
    from etl.team import merging

    try:
        _print_merged(merging.merge(folders, db=db), format)
    except merging.Refused as refusal:
        _print_merged(refusal.merged, format)
        raise


def _print_merged(merged: "Merged", format: str) -> None:
    if format != "table":
        print_rows(merged.bundles, format)
    elif taken := [one for one in merged.bundles if one.outcome != "refused"]:
        lines = [one.model_dump() | {"bundle": str(one.path), "project": one.project or "all"} for one in taken]
        print_rows(lines, format, ("bundle", "user", "project", "created_at", "sessions", "outcome"))
        count = sum(one.outcome == "merged" for one in taken)
        note(f"Merged {count} of {len(merged.bundles)}. See everyone with: etl cost --by user --all-projects")


@click.command()
@click.option("--session", multiple=True, metavar="ID", help="A session, by the start of its id. May be repeated.")
@click.option("--project", metavar="DIR", help="A project, by folder or name.")
@click.option(
    "--before", metavar="DATE", help="All from before this time: 2026-03-02, 2026-03, 2026-03-02T09:30 or 90d."
)
@click.option("--matching", metavar="TEXT", help="Each message, tool call and entry that holds this text, in any case.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@formats("table", "json")
@db_option
def forget(dry_run: bool, yes: bool, format: str, db: Path | None, **choice: Any) -> None:
    """Remove sessions, a project, old records or a text, for good.

    It shows what would go, and asks. What you confirm is removed from the archive, the facts, the side files and the
    bytes of the store's file, and no later run or merge brings it back. Transcripts, backups and exported files are not
    touched.
    """
    if sum(value not in (None, ()) for value in choice.values()) != 1:
        raise click.UsageError("give one of --session, --project, --before and --matching")
    if dry_run or not yes:
        found = etl.forget(dry_run=True, db=db, **choice)
        if dry_run or found.is_empty:
            _print_forgotten(found, format)
            return
        with redirect_stdout(sys.stderr if format == "json" else sys.stdout):
            _print_losses(found)
        try:
            is_agreed = click.confirm("Forget this? It cannot be undone", err=True)
        except click.Abort:
            is_agreed = False
        if not is_agreed:
            raise click.ClickException("nothing was forgotten; a script confirms with --yes")
    done = etl.forget(db=db, **choice)
    if yes or format == "json":
        _print_forgotten(done, format)
    if not done.is_empty:
        note("Forgotten. Backups and exported files keep what they hold until they are made again.")
    if done.transcripts:
        more = f" and {len(done.transcripts) - 1:,} more" if len(done.transcripts) > 1 else ""
        note(f"The agent's own files were not touched: {done.transcripts[0]}{more}")


def _print_forgotten(found: "Forgotten", format: str) -> None:
    if format == "json":
        print_json(found)
    elif found.is_empty:
        say("There is nothing to forget.")
    else:
        _print_losses(found)


def _print_losses(found: "Forgotten") -> None:
    lines = [
        one.model_dump() | {"goes": "whole" if one.is_whole else "in part", "title": shortened(one.title or "", 50)}
        for one in found.sessions[:MOST_SHOWN]
    ]
    if lines:
        columns = ("session_id", "goes", "user", "project", "started_at", "messages", "actions", "responses", "title")
        print_rows(lines, "table", columns)
        _say_rest(len(found.sessions))
    if found.knowledge:
        say("\nKnowledge entries, unless another session also found them:")
        say("\n".join(f"  {shortened(content, 150)}" for content in found.knowledge[:MOST_SHOWN]))
        _say_rest(len(found.knowledge))
    whole = sum(one.is_whole for one in found.sessions)
    say(f"\nSessions: {whole:,} whole and {len(found.sessions) - whole:,} in part, with all that is derived from them.")
    if found.rows:
        say("Rows: " + ", ".join(f"{table} {count:,}" for table, count in found.rows.items()) + ".")
    if found.kept_in:
        warn(f"history that is shared with {', '.join(found.kept_in[:MOST_SHOWN])} belongs there, and stays")


def _say_rest(count: int) -> None:
    if count > MOST_SHOWN:
        say(f"… and {count - MOST_SHOWN:,} more; list them all with --dry-run --json")
