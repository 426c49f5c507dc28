"""`etl context`: orientation files for the next agent or newcomer."""

from typing import Any

import click

import etl
from etl.cli.options import (
    formats,
    scope_options,
    stacked,
)
from etl.cli.output import print_json, say


@click.group()
def context() -> None:
    """Orient the next agent or newcomer: llms.txt and a map of the code."""


choice_options = stacked(
    click.option("--llms-txt", is_flag=True, help="Only llms.txt: overview, commands, knowledge and recent work."),
    click.option("--codebase-map", is_flag=True, help="Only .etl/codebase-map.md: structure and main definitions."),
    click.option(
        "--budget",
        type=click.IntRange(min=1_000),
        default=16_000,
        metavar="BYTES",
        help="The largest size of the map. Default: 16000, about 4,000 tokens.",
    ),
    scope_options,
)


@context.command()
@choice_options
@click.option("--force", is_flag=True, help="Replace files that were written or edited by hand.")
def generate(**options: Any) -> None:
    """Write llms.txt and .etl/codebase-map.md into the project's folder."""
    for file in etl.generate_context(**options):
        say(f"{'Wrote' if file.status == 'written' else 'Unchanged:'} {file.path} ({len(file.text.encode()):,} bytes)")


@context.command()
@choice_options
@formats("markdown", "json")
def show(format: str, **options: Any) -> None:
    """Print what `generate` would write, and write nothing. The map needs the project's folder on this disk."""
    from etl.context.generate import render_context

    files = render_context(**options)
    if format == "json":
        print_json([file.model_dump(mode="json", exclude={"status"}) for file in files])
    else:
        say("\n".join(file.text for file in files).removesuffix("\n"))
