"""Asking the store: etl sql, query, ask and why."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from etl.cli.options import db_option, format_options, formats, listing_options, text_or_stdin
from etl.cli.output import note, print_json, print_rows, say
from etl.datalog.evaluate import Limits

TABLE_ROWS = 30


@click.command()
@click.argument("query")
@db_option
@format_options
def sql(query: str, db: Path | None, format: str) -> None:
    """Run a read-only SQL query; - reads it from stdin.

    For example: etl sql 'select tool, count(*) from actions group by all'. `show tables` lists the views.
    """
    from etl.asking.sql import run_sql

    columns, rows = run_sql(text_or_stdin(query, "the query"), db)
    print_rows(rows, format, columns)


@click.command()
@click.argument("datalog")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Leave out facts that are less sure.")
@click.option(
    "--max-rows", type=click.IntRange(1, 10**12), default=Limits.rows, show_default=True, help="Refuse more rows."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**6, min_open=True),
    default=Limits.seconds,
    show_default=True,
    metavar="SECONDS",
    help="Stop after this long.",
)
@db_option
@format_options
def query(datalog: str, min_confidence: float, max_rows: int, timeout: float, db: Path | None, format: str) -> None:
    """Answer a Datalog query.

    DATALOG is a goal, with any clauses that it needs before it, or - to read standard input. Every predicate, table and
    view of the store is an atom.

    \b
    etl query 'connects_to_host(Action, Host)'
    etl query 'N = count { used_tool(_, Tool) }, N > 10, Tool != "Read"'
    etl query 'later(A,B) :- next_action(A,B).
               later(A,C) :- later(A,B), later(B,C).  ?- later(A,B).'
    """
    from etl.asking.datalog import ask_store

    answer = ask_store(db, text_or_stdin(datalog, "the query"), min_confidence, Limits(seconds=timeout, rows=max_rows))
    if answer.columns or format not in ("table", "csv"):
        print_rows(answer.dicts(), format, answer.columns)
    else:
        say("yes" if answer.rows else "no")


@click.command()
@click.argument("name", required=False)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Print at most N rows; 0 for all. Default: {TABLE_ROWS} in a table, all in other formats.",
)
@click.option("--show-sql", is_flag=True, help="Print the question's SQL instead of its answer.")
@listing_options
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
        say(questions.question(name, db).sql.replace("$project", "getvariable('project')").rstrip())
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


@click.command()
@click.argument("id")
@db_option
@formats("text", "json")
def why(id: str, db: Path | None, format: str) -> None:
    """Show how a fact, a knowledge entry, a ledger entry or a row of drift was derived.

    ID is a fact_id, a knowledge key, a ledger id, or a requirement as SPEC:LINE, where SPEC is a checked spec's path or
    a plan's spec_path. The answer is a tree of rules and premises, down to the transcript's file, line and words.
    """
    from etl.asking.why import explain

    proof = explain(id, db)
    text = "\n".join(proof.lines())
    if format == "json":
        print_json(asdict(proof) | ({"key": id, "text": text} if proof.kind == "entry" else {}))
    else:
        say(text)
