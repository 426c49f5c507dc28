"""etl blame."""

from typing import Any

import click

from etl.cli.figures import local_time, print_fields, shortened
from etl.cli.options import db_option, formats, project_options
from etl.cli.output import print_json, say


@click.command()
@click.argument("file", metavar="FILE[:LINE]")
@formats("table", "json")
@project_options
@db_option
def blame(file: str, format: str, **choice: Any) -> None:
    """Name the session, prompt and ledger entry behind a file or line.

    It matches the edits that transcripts record, so it cannot know of changes by people or by shell commands.
    """
    from etl.ledger import authorship

    found = authorship.blame(file, **choice)
    if format == "json":
        print_json(found)
        return
    place = found.path + (f":{found.line}" if found.line else "")
    say(place if found.text is None else f"{place}  {found.text.strip()}")
    if not found.is_known:
        say(f"Not known: {found.reason}.")
    is_mixed = len({(source.project, source.path) for source in found.sources}) > 1
    for source in found.sources:
        say()
        print_fields(
            when=local_time(source.ts) + (f" ({source.edits} edits)" if source.edits > 1 else ""),
            file=f"{source.path} in {source.project}" if is_mixed else None,
            session=source.session_id,
            entry=f"{source.entry_id}  {source.entry_title or ''}",
            prompt=shortened(source.prompt or "(none recorded)", 300),
        )
