"""Options and arguments that many commands share."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from etl.files import encoding_of
from etl.knowledge.vocabulary import TYPES
from etl.store.scope import when_empty

Command = Callable[..., Any]
ENTRY_TYPE = click.Choice(TYPES, case_sensitive=False)
PATH = click.Path(path_type=Path)
_LONGEST_INPUT = 64 << 20


def stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for these, in the order in which --help lists them."""
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def text_or_stdin(text: str | None, what: str) -> str:
    """An argument's text, or standard input where it is - or left out."""
    if text not in (None, "-"):
        return text
    if text is None and sys.stdin.isatty():
        raise click.UsageError(f"give {what} as an argument, or pipe it in")
    data = sys.stdin.buffer.read(_LONGEST_INPUT + 1)
    if len(data) > _LONGEST_INPUT:
        raise click.ClickException(f"the input is over {_LONGEST_INPUT >> 20} MB; pass its end, as with tail")
    return data.decode(encoding_of(data), "replace")


def _chosen_db(ctx: click.Context, _: click.Parameter, value: str | None) -> Path | None:
    named = value or ctx.meta.get("db")
    return Path(named) if named else None


def _project_options(command: Command) -> Command:
    """Passes `project: Path | None` and `all_projects: bool`."""

    @functools.wraps(command)
    def checked(*arguments: Any, **options: Any) -> Any:
        if options["project"] is not None and options["all_projects"]:
            raise click.UsageError("give --project or --all-projects, not both")
        when_empty.append(functools.cache(lambda advice: click.echo(advice, err=True)))
        try:
            return command(*arguments, **options)
        finally:
            when_empty.pop()

    about = "One project, by folder or name. Default: the working directory's repository, and all outside one."
    with_all = click.option("--all-projects", is_flag=True, help="Every project in the store.")(checked)
    return click.option("--project", type=PATH, metavar="DIR", help=about)(with_all)


def formats(*choices: str) -> Callable[[Command], Command]:
    """Passes `format: str`, from --format or --json. The first choice is the default."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def merged(*arguments: Any, as_json: bool, format: str, **options: Any) -> Any:
            return command(*arguments, format="json" if as_json else format, **options)

        with_json = click.option("--json", "as_json", is_flag=True, help="Short for --format json.")(merged)
        return click.option("--format", type=click.Choice(choices), default=choices[0], help="How to print.")(with_json)

    return decorate


_ABOUT_DB = "The store. Default: ETL_DB, else the config file's, else the user data folder."
db_option = click.option("--db", type=click.Path(), metavar="PATH", callback=_chosen_db, help=_ABOUT_DB)
format_options = formats("table", "json", "jsonl", "csv")
scope_options = stacked(_project_options, db_option)
listing_options = stacked(_project_options, format_options, db_option)
period_options = stacked(
    click.option("--since", metavar="DATE", help="From this time: 2026-03-02, 2026-03, 2026-03-02T09:30 or 7d."),
    click.option("--until", metavar="DATE", help="Up to this time; a day or month counts whole."),
)
timezone_option = click.option(
    "--timezone", metavar="ZONE", help="Where days begin, such as UTC or Europe/Paris. Default: this machine's."
)
