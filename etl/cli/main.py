"""The table of commands, each imported when it is used, and the one place where errors become exit statuses."""

import errno
import sys
from importlib import import_module
from typing import Any

import click

from etl import memory
from etl.errors import EtlError, UsageError
from etl.text import printable

# name: "module:attribute", by the heading under which --help lists them.
AREAS = {
    "Facts": {
        "setup": "setup:setup",
        "run": "store:run",
        "status": "store:status",
        "repo": "repo:repo",
        "sql": "asking:sql",
        "query": "asking:query",
        "ask": "asking:ask",
        "why": "asking:why",
        "show": "show:show",
        "rules": "rules:rules",
        "distill": "distill:distill",
        "forget": "team:forget",
        "backup": "store:backup",
    },
    "Knowledge": {
        "review": "knowledge:review",
        "remember": "knowledge:remember",
        "recall": "recall:recall",
        "feedback": "recall:feedback",
        "search": "recall:search",
        "fix": "knowledge:fix",
    },
    "Ledger": {"cost": "cost:cost", "ledger": "ledger:ledger", "digest": "digest:digest", "blame": "ledger:blame"},
    "Drift": {"drift": "drift:drift", "context": "context:context"},
    "Routine": {
        "schedule": "routine:schedule",
        "nightly": "routine:nightly",
        "hooks": "routine:hooks",
        "hook": "routine:hook",
        "mcp": "routine:mcp",
        "report": "report:report",
    },
    "Exchange": {"export": "main:export", "import": "main:import_", "merge": "team:merge"},
}
EXPORTS = {"knowledge": "knowledge:export_knowledge", "ledger": "ledger:export_ledger", "facts": "team:export_facts"}
IMPORTS = {"knowledge": "knowledge:import_knowledge"}


class LazyGroup(click.Group):
    def __init__(self, *args: Any, areas: dict[str, dict[str, str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.areas = areas
        self.homes = {name: home for commands in areas.values() for name, home in commands.items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.homes)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.homes:
            return None
        module, attribute = self.homes[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"etl.cli.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for area, names in self.areas.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(area):
                formatter.write_dl([(name, found.get_short_help_str(100)) for name, found in commands if found])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            memory.require(memory.TO_READ)
            return super().invoke(ctx)
        except Exception as error:
            if memory.is_shortage(error):
                raise click.ClickException(str(memory.shortage())) from error
            duckdb = sys.modules.get("duckdb")
            is_expected = isinstance(error, EtlError | OSError) or (duckdb and isinstance(error, duckdb.Error))
            if not is_expected or getattr(error, "errno", None) == errno.EPIPE:
                raise
            failure = click.UsageError if isinstance(error, UsageError) else click.ClickException
            raise failure(printable(str(error))) from error


@click.group(cls=LazyGroup, areas=AREAS, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--db", type=click.Path(), metavar="PATH", help="The store, for the command that follows.")
@click.version_option(package_name="transcript-facts")
@click.pass_context
def cli(ctx: click.Context, db: str | None) -> None:
    """Turn coding agents' transcripts into typed facts in DuckDB. Start with: etl setup"""
    ctx.meta["db"] = db


@click.group(cls=LazyGroup, areas={"Commands": EXPORTS})
def export() -> None:
    """Write knowledge, the ledger or a bundle of facts to files."""


@click.group("import", cls=LazyGroup, areas={"Commands": IMPORTS})
def import_() -> None:
    """Take an existing knowledge file into the store."""
