"""Commands about the store as a whole."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import etl
from etl.cli.options import (
    PATH,
    db_option,
    formats,
)
from etl.cli.output import print_json, print_rows, say, warn
from etl.store.runlog import RunSummary
from etl.text import counted, dollars

NEXT_STEPS = {
    "cost --by project --all-projects": "what it cost",
    "ledger list --all-projects": "each piece of work",
    "recall --recent 10 --all-projects": "what was learned",
    "ask": "ready-made questions",
}


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--rules", multiple=True, type=PATH, metavar="DIR", help="A folder of your rules.")
@click.option("--workers", type=click.IntRange(1, 64), help="Processes to use. Default: one a core, up to 8.")
@click.option("--queued", is_flag=True, help="Read only the transcripts that hooks have queued.")
@db_option
@formats("text", "json")
def run(
    paths: tuple[Path, ...], rules: tuple[Path, ...], workers: int | None, queued: bool, db: Path | None, format: str
) -> None:
    """Read new transcripts into the store, and derive what follows.

    PATHS are folders or files of Claude Code, Codex CLI, Gemini CLI or OpenCode. Without any: the config file's roots,
    else each client's own folders.

    A faulty rule of yours is left out with what depends on it. The rest is done, and the exit status is 1.
    """
    summary = watched_run(paths, db, rules=rules, workers=workers, queued_only=queued)
    if format == "json":
        print_json(summary)
    else:
        tell_run(summary)
        tell_next_steps(db)
    if summary.rule_faults:
        sys.exit(1)


def watched_run(paths: tuple[Path, ...], db: Path | None, **options: Any) -> RunSummary:
    """A run with its progress and warnings on stderr."""
    with _progress() as progress:
        summary: RunSummary = etl.run(paths, db, progress=progress, **options)
    if summary.issues:
        warn(f"{counted(summary.issues, 'piece')} of the transcripts could not be read whole; see: etl status")
    for warning in summary.warnings:
        warn(warning)
    return summary


def tell_run(summary: RunSummary) -> None:
    where = f" in {', '.join(summary.roots)}" if summary.roots else ""
    if summary.files_read:
        read = f"{summary.files_read:,} of {counted(summary.files_found, 'file')}"
        say(f"Read {size(summary.bytes_read)} from {read}{where} ({summary.seconds:.1f} s).")
    else:
        say(f"Nothing new among {counted(summary.files_found, 'file')}{where}.")
    say(f"{summary.db} holds {holdings(summary.totals)}.")


def tell_next_steps(db: Path | None) -> None:
    say("\nTry next:")
    for command, purpose in NEXT_STEPS.items():
        say(f"  etl {f'--db {shlex.quote(str(db))} ' if db else ''}{command:35}# {purpose}")


@click.command()
@db_option
@formats("text", "json")
def status(db: Path | None, format: str) -> None:
    """Show what the store holds, the last run, whether hooks and schedule work, and what was lost."""
    found = etl.status(db)
    if format == "json":
        return print_json(found)
    say(f"Store: {found['db']} ({size(found['bytes'])}, format {found['format']})")
    say(f"Holds: {holdings(found['totals'])}")
    if found["teammates"]["bundles"]:
        say(f"Merged from teammates: {holdings(found['teammates'])}")
    if found["first_at"]:
        say(f"Covers: {found['first_at']:%Y-%m-%d} to {found['last_at']:%Y-%m-%d}")
    say(
        "Files: {read:,} read, {missing:,} since gone from disk, {waiting:,} ending in half a line".format(
            **found["files"]
        )
    )
    if last := found["last_run"]:
        ending = f"FAILED: {last['error']}" if last.get("error") else f"read {counted(last['files_read'], 'file')}"
        say(f"Last run: {last['started_at'].astimezone():%Y-%m-%d %H:%M}, {last['seconds']:.1f} s, {ending}")
    _tell_automation(found["automation"], found["schedule"])
    if (model := found["distill"])["pending"] is None:
        say("Distill: not used. `etl distill --dry-run` shows what it would send and cost.")
    else:
        spent = f"{dollars(model['cost_usd'])} spent, {dollars(model['last_day_cost_usd'])} of it in the last day"
        say(f"Distill: {counted(model['answers'], 'answer')}, {spent}; {counted(model['pending'], 'request')} pending")
    tables = {"losses": "Losses (each is a row of ingest_issues)", "unknown_records": "Unknown record types"}
    for name, heading in tables.items():
        say(f"\n{heading}:" if found[name] else f"{heading.partition(' (')[0]}: none")
        if found[name]:
            print_rows(found[name], "table")
            say()
    for warning in found["warnings"]:
        say(f"Warning: {warning}")
    return None


def _tell_automation(parts: list[dict[str, str]], schedule: list[str]) -> None:
    """The first line of `schedule` is our own note of the job, which stands in if the scheduler was not asked."""
    from etl.automation import NIGHTLY

    lines = {part["name"]: f"{part['name']}: {part['standing']}" for part in parts}
    lines.setdefault(NIGHTLY, schedule[0])
    say("\n".join([*lines.values(), *schedule[1:]]))
    if any(part["state"] in ("absent", "outdated") for part in parts):
        say("`etl setup` offers what is missing, and mends what is outdated.")


@click.command()
@click.argument("file", type=PATH)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@db_option
def backup(file: Path, force: bool, db: Path | None) -> None:
    """Write a consistent copy of the store to FILE.

    The copy is itself a store: open it with --db, or put it in the store's place.
    """
    written = etl.backup(file, db, force=force)
    say(f"Wrote {written} ({size(written.stat().st_size)}).")


def holdings(totals: dict[str, int]) -> str:
    return ", ".join(counted(count, name.removesuffix("s")) for name, count in totals.items())


def size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:,.0f} kB"


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return

    def show(stage: str, done: int, total: int) -> None:
        filled = 30 * done // max(total, 1)
        click.echo(f"\r{stage:9}{'█' * filled:░<30} {done / max(total, 1):4.0%}", err=True, nl=False)

    try:
        yield show
    finally:
        click.echo(f"\r{'':45}\r", err=True, nl=False)
