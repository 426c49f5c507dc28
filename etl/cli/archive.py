"""Commands that read the archive."""

import sys
from pathlib import Path

import click

from etl.cli.options import db_option, format_options
from etl.cli.output import print_rows


@click.command()
@click.argument("query")
@db_option
@format_options
def sql(query: str, db: Path | None, format: str) -> None:
    """Run a read-only SQL query; - reads it from stdin.

    For example: etl sql 'select tool, count(*) from actions group by all'. `show tables` lists the views.
    """
    from etl.store.sql import run_sql

    columns, rows = run_sql(sys.stdin.read() if query == "-" else query, db)
    print_rows([dict(zip(columns, row, strict=True)) for row in rows], format, columns)
