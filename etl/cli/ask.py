"""`etl ask`."""

from pathlib import Path
from typing import Any

import click

from etl.cli.options import db_option, format_options, project_options
from etl.cli.output import note, print_rows, say

TABLE_ROWS = 30


@click.command()
@click.argument("name", required=False)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Print at most N rows; 0 for all. Default: {TABLE_ROWS} in a table, all in other formats.",
)
@click.option("--show-sql", is_flag=True, help="Print the question's SQL instead of its answer.")
@project_options
@format_options
@db_option
def ask(name: str | None, limit: int | None, show_sql: bool, format: str, db: Path | None, **choice: Any) -> None:
    """Answer a named question, or list the questions.

    For example `etl ask test-command`, or `etl ask hosts --all-projects`.
    """
    from etl.asking import questions

    if name is None:
        if show_sql:
            raise click.UsageError("--show-sql needs the NAME of a question")
        print_rows(questions.questions(db), format, ["name", "question"])
        return
    if show_sql:
        say(questions.find_question(name, db).sql.replace("$project", "getvariable('project')").rstrip())
        return
    reply = questions.ask(name, db=db, **choice)
    columns = reply.columns
    if format == "table":
        limit = TABLE_ROWS if limit is None else limit
        columns = [column for column in columns if column != "project" or reply.project is None]
    print_rows(reply.rows[: limit or None], format, columns)
    if limit and len(reply.rows) > limit:
        note(f"{limit} of {len(reply.rows)} rows; --limit 0 prints all.")
    elif not reply.rows and reply.project and format == "table":
        note(f"That is for {reply.project}; --all-projects asks about the others too.")
