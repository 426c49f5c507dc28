"""`etl report`."""

from typing import Any

import click

from etl.cli.options import period_options, scope_options, timezone_option
from etl.cli.output import say


@click.command()
@click.option("--out", metavar="FILE", default="etl-report.html", show_default=True, help="The page; - prints it.")
@click.option(
    "--by",
    type=click.Choice(("model", "project", "user", "agent", "harness")),
    multiple=True,
    help="Chart spend by this; may be repeated. Default: model, and project, user and harness where there are several.",
)
@period_options
@timezone_option
@click.option("--limit", type=click.IntRange(1), metavar="N", default=10, show_default=True, help="Rows in a section.")
@scope_options
def report(out: str, **choice: Any) -> None:
    """Write one HTML page of spend, work, waste, errors, knowledge and drift.

    The page works offline. It quotes prompts, commands and errors, so read it before you pass it on.
    """
    from etl.report import render_report, write_report

    if out == "-":
        click.echo(render_report(**choice).encode())
    else:
        say(f"Wrote {write_report(out, **choice)}")
