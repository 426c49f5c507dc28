"""`etl setup`: the first run, and the offer of what keeps the store current."""

import sys
from collections.abc import Callable
from pathlib import Path
from textwrap import indent

import click

from etl.automation import Part, survey_for_setup
from etl.cli.options import db_option
from etl.cli.output import note, say, warn
from etl.cli.routine import checked_time
from etl.cli.store import size, tell_next_steps, tell_run, watched_run
from etl.config import load_config
from etl.errors import EtlError
from etl.hooks import plugin
from etl.read.sources import default_roots, scan, size_of
from etl.store.paths import locate
from etl.text import counted, dollars


@click.command()
@click.option("-y", "--yes", is_flag=True, help="Accept every offer without asking.")
@click.option("--dry-run", is_flag=True, help="Say what would be read and changed, and write nothing.")
@click.option("--remove", is_flag=True, help="Take out the hooks, the MCP server and the nightly run. The store stays.")
@click.option("--at", metavar="HH:MM", callback=checked_time, help="When the nightly run starts. At first: 03:00.")
@db_option
def setup(yes: bool, dry_run: bool, remove: bool, at: str | None, db: Path | None) -> None:
    """Load your history, then offer the hooks, the MCP server and the nightly run.

    Run it again after upgrading or moving anything: it mends what is outdated. Without a terminal it asks nothing,
    and installs only with --yes. A part that fails does not stop the others, and the exit status is then 1.
    """
    survey = survey_for_setup(db, at)
    store = survey.paths.db
    if remove:
        failed = _remove(survey.parts(), dry_run)
        say(f"The store stays: {store}" if store.exists() else "There is no store.")
    else:
        _load(store, dry_run)
        if is_loaded := store.exists() and not dry_run:
            _tell_findings(store)
        failed = _offer(survey.parts(), yes, dry_run)
        if is_loaded:
            tell_next_steps(None if store == locate().db else store)
    if failed:
        raise EtlError(f"not done, for the reasons above: {', '.join(failed)}")


def _load(db: Path, dry_run: bool) -> None:
    config = load_config()
    roots = default_roots(config)
    found, warnings = scan(roots)
    if not found:
        say(f"Found no transcripts in {', '.join(map(str, roots))}.")
        say(f"New ones will be read from there. If yours are elsewhere, name the folder as `roots` in {config.path}")
        for warning in warnings:
            warn(warning)
    elif dry_run:
        where = ", ".join(str(root) for root in roots if root.exists())
        amount = f"{counted(len(found), 'file')} ({size(sum(map(size_of, found.values())))})"
        say(f"Would read what is new among {amount} in {where}, into {db}")
    else:
        tell_run(watched_run((), db))


def _tell_findings(db: Path) -> None:
    from etl.overview import findings

    found = findings(db)
    span = f"From {found['first_at']:%Y-%m-%d} to {found['last_at']:%Y-%m-%d}" if found["first_at"] else "So far"
    learned = counted(found["entries"], "knowledge entry", "knowledge entries")
    fixes, work = counted(found["fixes"], "proven fix", "proven fixes"), counted(found["work"], "piece")
    cost = "" if found["cost_usd"] is None else f", and tokens worth {dollars(found['cost_usd'])} at list prices"
    say(f"{span}: {work} of work, {learned}, {fixes}{cost}.")


def _offer(parts: list[Part], yes: bool, dry_run: bool) -> list[str]:
    """Returns the names of the parts that failed."""
    failed = [part.name for part in parts if part.state == "unreadable"]
    can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    for part in parts:
        say(f"\n{part.name}: {part.standing}")
        if not part.install:
            continue
        say(indent(part.change, "  "))
        question = "  Install?" if part.state == "absent" else "  Update?"
        if not dry_run and (yes or (can_ask and click.confirm(question, default=True))):
            failed += [] if _attempt(part.install, "  Done.") else [part.name]
    if any(part.install for part in parts):
        if dry_run:
            say("\nThis was a dry run: nothing was changed.")
        elif yes or can_ask:
            say("\nClaude Code takes up changes in its next session. `etl setup --remove` undoes them.")
        else:
            say("\nNothing was installed, since there is no terminal to ask in. `etl setup --yes` accepts it all.")
    return failed


def _remove(parts: list[Part], dry_run: bool) -> list[str]:
    """Returns the names of the parts that failed."""
    failed = []
    for part in parts:
        say(f"{part.name}: {part.standing if part.remove or part.state != 'absent' else 'not installed.'}")
        if part.remove and dry_run:
            say("  Would be removed.")
        elif part.state == "unreadable" or (part.remove and not _attempt(part.remove, "  Removed.")):
            failed.append(part.name)
    if plugin.is_enabled():
        say("The plugin stays. To take it out: claude plugin uninstall transcript-facts")
    return failed


def _attempt(action: Callable[[], object], done: str) -> bool:
    try:
        action()
    except (EtlError, OSError) as error:
        note(indent(f"Failed: {error}", "  "))
        return False
    say(done)
    return True
