"""Options that many commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]
ROW_FORMATS = ("table", "json", "jsonl", "csv")


def db_option(command: Command) -> Command:
    """Passes `db: Path | None`."""

    def chosen(ctx: click.Context, _: click.Parameter, value: str | None) -> Path | None:
        named = value or ctx.meta.get("db")
        return Path(named) if named else None

    about = "The store. Default: ETL_DB, else the config file's, else the user data folder."
    return click.option("--db", type=click.Path(), metavar="PATH", callback=chosen, help=about)(command)


def project_options(command: Command) -> Command:
    """Passes `project: Path | None` and `all_projects: bool`."""

    @functools.wraps(command)
    def checked(*arguments: Any, **options: Any) -> Any:
        if options["project"] is not None and options["all_projects"]:
            raise click.UsageError("give --project or --all-projects, not both")
        return command(*arguments, **options)

    about = "One project, by folder or name. Default: the working directory's repository, and all outside one."
    with_all = click.option("--all-projects", is_flag=True, help="Every project in the store.")(checked)
    return click.option("--project", type=click.Path(path_type=Path), metavar="DIR", help=about)(with_all)


def period_options(command: Command) -> Command:
    """Passes `since: str | None` and `until: str | None`."""
    until = click.option("--until", metavar="DATE", help="Up to this time; a day or month counts whole.")
    since = click.option("--since", metavar="DATE", help="From this time: 2026-03-02, 2026-03, 2026-03-02T09:30 or 7d.")
    return since(until(command))


def formats(*choices: str) -> Callable[[Command], Command]:
    """Passes `format: str`, from --format or --json. The first choice is the default."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def merged(*arguments: Any, as_json: bool, format: str, **options: Any) -> Any:
            return command(*arguments, format="json" if as_json else format, **options)

        with_json = click.option("--json", "as_json", is_flag=True, help="Short for --format json.")(merged)
        return click.option("--format", type=click.Choice(choices), default=choices[0], help="How to print.")(with_json)

    return decorate


format_options = formats(*ROW_FORMATS)
timezone_option = click.option(
    "--timezone", metavar="ZONE", help="Where days begin, such as UTC or Europe/Paris. Default: this machine's."
)
