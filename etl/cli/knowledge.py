"""Commands that add, review, look up and exchange knowledge."""

import re
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

import click

import etl
from etl.cli.figures import shortened
from etl.cli.options import (
    ENTRY_TYPE,
    PATH,
    listing_options,
    scope_options,
    text_or_stdin,
)
from etl.cli.output import note, print_rows, say, warn
from etl.errors import EtlError
from etl.knowledge.vocabulary import KINDS

if TYPE_CHECKING:
    from etl.knowledge.entries import Entry

_ENTRY_COLUMNS = ("key", "status", "type", "confidence", "content")
_MOST_SKIPPED_SHOWN = 20
_LONGEST_SHOWN = 300


def _print_entries(entries: "list[Entry]", format: str) -> None:
    print_rows(entries, format, _ENTRY_COLUMNS if format == "table" else None)


@click.command()
@click.argument("text")
@click.option(
    "--type",
    type=ENTRY_TYPE,
    default="learned",
    show_default=True,
    help="What sort of entry it is.",
)
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="Its weight in recall. Default: by type.")
@click.option("--tag", "tags", multiple=True, help="A tag, besides those that its words give. Repeatable.")
@click.option("--bead", default="", metavar="ID", help="The bead that it belongs to.")
@listing_options
def remember(text: str, format: str, **choice: Any) -> None:
    """Add a knowledge entry by hand, and print its key.

    TEXT is one to three sentences that stand alone, 600 characters at most; - reads it from standard input.
    Outside a repository, or with --all-projects, the entry belongs to every project.
    """
    entry = etl.remember(text_or_stdin(text, "the text"), **choice)
    if format == "table":
        say(entry.key)
        note(f"Remembered for {entry.project or 'every project'}.")
    else:
        _print_entries([entry], format)


@click.command()
@click.argument("keys", nargs=-1, metavar="[KEY]...")
@click.option("--accept", is_flag=True, help="Make the entries active.")
@click.option("--reject", is_flag=True, help="Keep the entries out of recall and exports, also when found again.")
@click.option("--edit", "content", metavar="TEXT", help="Accept one entry, with this wording.")
@click.option("--type", type=ENTRY_TYPE, help="Accept the entries, as this type.")
@click.option("--list", "as_list", is_flag=True, help="Print the entries that would be offered, and ask nothing.")
@click.option(
    "--status",
    type=click.Choice(("candidate", "doubtful", "active", "stale", "superseded", "rejected")),
    help="Which entries to offer when no KEY is given. Default: the candidates, and for a person the doubtful too.",
)
@listing_options
def review(
    keys: tuple[str, ...],
    accept: bool,
    reject: bool,
    content: str | None,
    type: str | None,
    as_list: bool,
    status: str | None,
    format: str,
    db: Path | None,
    **choice: Any,
) -> None:
    """Accept, reject or edit knowledge entries, for good.

    Alone, it offers the doubtful entries and then the candidates, one at a time. A doubtful entry is a person's own or
    an accepted one, whose code or work is gone. For scripts:

    \b
      etl review --list --json
      etl review --accept KEY...
      etl review --reject KEY...
      etl review KEY --edit 'Better wording.'
    """
    from etl.knowledge import reviews

    accept = accept or content is not None or type is not None
    if accept + reject + as_list > 1:
        raise click.UsageError("give only one of --accept (or --edit, --type), --reject and --list")
    if (accept or reject) and not keys:
        raise click.UsageError("name the entry by its KEY; `etl review --list` shows keys")
    if content is not None and len(keys) > 1:
        raise click.UsageError("--edit takes one KEY")
    if accept or reject:
        verdict: reviews.Verdict = "accepted" if accept else "rejected"
        _print_entries(reviews.review(keys, verdict, content=content, type=type, db=db), format)
        return
    entries = reviews.to_review(keys, status or "candidate", db=db, **choice)
    doubtful = [] if keys or status else reviews.to_review((), "doubtful", db=db, **choice)
    if format != "table":  # A script that rejects all it is given must get candidates alone.
        _print_entries(entries, format)
        if doubtful:
            note(f"{len(doubtful)} more are doubtful, and are listed with --status doubtful.")
    elif as_list:
        _print_entries(doubtful + entries, format)
        for entry in doubtful + entries:
            if isinstance(entry, reviews.Doubtful):
                say(f"Doubtful: {entry.key}: {entry.doubt}")
    elif doubtful or entries:
        _ask_about(doubtful + entries, db)
    else:
        note(f"No {status or 'candidate'} entries to review.")


def _ask_about(entries: "list[Entry]", db: Path | None) -> None:
    """Each answer is stored at once, and the store is not held while a person thinks."""
    from etl.engine.proofs import Prover
    from etl.engine.reading import connect
    from etl.knowledge import reviews
    from etl.knowledge.explain import explain_entry
    from etl.knowledge.wording import entry_text

    choices = click.Choice(("a", "r", "e", "s", "q"), case_sensitive=False)
    done = 0
    for number, entry in enumerate(entries, start=1):
        with connect(db) as con:
            proof = explain_entry(Prover(con), entry.key)
        say(f"\n[{number}/{len(entries)}] " + "\n".join(proof.lines() if proof else [entry.key]) + "\n")
        try:
            answer = click.prompt("[a]ccept, [r]eject, [e]dit, [s]kip, [q]uit", "s", type=choices, show_choices=False)
            content = None
            while answer == "e" and content is None:
                try:
                    content = entry_text(click.prompt("New wording", entry.content, show_default=False))
                except EtlError as error:
                    warn(str(error))
        except click.Abort:
            break
        if answer == "q":
            break
        if answer != "s":
            reviews.review(entry.key, "rejected" if answer == "r" else "accepted", content=content, db=db)
            done += 1
    note(f"\nReviewed {done} of {len(entries)}. `etl export knowledge` brings knowledge.jsonl up to date.")


class _TakesAnyText(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """An error such as "--- FAIL: TestX" or "-bash: x" starts with a dash, and must not be taken for an option."""
        texts = [] if "--" in args else [arg for arg in args if re.match(r"---|-[^=]*[\s:]", arg)]
        return super().parse_args(ctx, [*(arg for arg in args if arg not in texts), "--", *texts] if texts else args)


@click.command(cls=_TakesAnyText)
@click.argument("error", required=False)
@click.option("--limit", type=click.IntRange(min=1), default=5, show_default=True, help="How many fixes to show.")
@listing_options
def fix(error: str | None, format: str, **choice: Any) -> None:
    """Show how this error was fixed before.

    ERROR is an error line or a command's whole output, and is read from standard input when left out. Its folders,
    line numbers and addresses do not matter. A fix counts when the command that had failed passed after it.
    """
    from etl.knowledge.fix_search import FIELDS, search_fixes

    text = text_or_stdin(error, "the error text")
    fixes = search_fixes(text, **choice)
    if format != "table":
        print_rows(fixes, format, FIELDS)
        return
    for found in fixes:
        day = f"{found['ts']:%Y-%m-%d}" if found["ts"] else "undated"
        say(f"{day}  {found['project']}  session {found['session_id']}")
        say(f"  error:  {found['error']}")
        if found["is_silenced"]:
            say("  beware: this change silences the check, and may mend nothing")
        if found["files"]:
            say(f"  files:  {shortened(', '.join(found['files']), _LONGEST_SHOWN)}")
        say(f"  passed: {shortened(found['command'], _LONGEST_SHOWN)}\n\n{indent(found['diff'], '    ')}\n")
    if not fixes:
        elsewhere = not choice["all_projects"] and search_fixes(text, limit=1, db=choice["db"], all_projects=True)
        note("No proven fix of this error" + (" here, but --all-projects finds one." if elsewhere else "."))


@click.command("knowledge")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Another file to keep up to date, or - to print the entries.",
)
@click.option("--bead-comments", is_flag=True, help="Print a `bd comments add` command for each entry with a bead.")
@scope_options
def export_knowledge(out: str | None, bead_comments: bool, **choice: Any) -> None:
    """Write a project's active entries to its knowledge.jsonl.

    The file is .beads/memory/knowledge.jsonl, or in .lavra/memory/ where that folder exists. New entries are
    appended, the lines of others stay as they are, and old lines move to knowledge.archive.jsonl. With
    --all-projects and no --out, each project on this machine gets its own file.
    """
    from etl.knowledge import exporting
    from etl.knowledge.lines import format_line

    if bead_comments and out not in (None, "-"):
        raise click.UsageError("--bead-comments prints commands and writes no file; leave out --out")
    if bead_comments or out == "-":
        entries = exporting.active_entries(**choice)
        if bead_comments:
            for entry in filter(lambda entry: entry.bead, entries):
                say(exporting.bead_comment(entry))
            if without := sum(not entry.bead for entry in entries):
                note(f"Entries left out because they have no bead: {without}")
        else:
            click.echo(b"".join(format_line(entry) + b"\n" for entry in entries), nl=False)
        return
    results = exporting.export_knowledge(out, **choice)
    for result in results:
        counts = result.model_dump(include={"added", "updated", "removed", "archived"})
        done = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        idle = "up to date" if result.active else "no active entries to write; `etl review` offers the candidates"
        note(f"{result.path}: {done or idle}")
    if not results:
        note("No project in the store has its repository on this machine. Write one file with --out FILE.")


@click.command("knowledge")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@listing_options
def import_knowledge(files: tuple[Path, ...], format: str, **choice: Any) -> None:
    """Take knowledge.jsonl files and their archives into the store.

    The entries keep their keys. They belong to --project, else to the repository whose memory folder holds the
    file, else to that of the working directory, and else to every project.
    """
    result = etl.import_knowledge(files, **choice)
    if format != "table":
        print_rows([result], format)
        return
    for loss in result.skipped[:_MOST_SKIPPED_SHOWN]:
        warn(f"skipped {loss.file}:{loss.line}: {loss.reason}")
    if len(result.skipped) > _MOST_SKIPPED_SHOWN:
        warn(f"skipped {len(result.skipped) - _MOST_SKIPPED_SHOWN} more lines; --json lists them all")
    if result.shortened:
        warn(f"entries over 600 characters, shown cut to whole sentences: {result.shortened}")
    say(
        f"{result.project or 'Every project'}: {result.added} imported, {result.updated} updated, "
        f"{result.known} already known, {len(result.skipped)} skipped"
    )
