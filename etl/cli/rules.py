"""`etl rules`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from etl.cli.options import PATH, db_option, format_options
from etl.cli.output import note, print_rows, say
from etl.config import load_config
from etl.store.paths import locate


@click.group()
def rules() -> None:
    """List the rules, or check them against their examples."""


@rules.command("list")
@db_option
@format_options
def list_(db: Path | None, format: str) -> None:
    """List the rules with their tier and yield.

    These are the rules of the last run. A fact that several rules derive counts for the surest.
    """
    from etl.engine.compile import compile_packs
    from etl.engine.layout import stored_graph
    from etl.engine.listing import list_rules
    from etl.engine.packs import pack_files
    from etl.engine.reading import connect

    if locate(db).db.exists():
        with connect(db) as con:
            found = list_rules(stored_graph(con), con)
    else:
        config = load_config()
        found = list_rules(compile_packs(config, pack_files(config.rules)).graph, None)
        note("There is no store yet, so no rule has any facts. Start with: etl run")
    print_rows(
        found, format, ["name", "tier", "confidence", "facts", "scope", "predicates"] if format == "table" else None
    )


@rules.command()
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--rules", "more", multiple=True, type=PATH, metavar="DIR", help="The same as DIR.")
@db_option
@format_options
def check(folders: tuple[Path, ...], more: tuple[Path, ...], db: Path | None, format: str) -> None:
    """Check packs: their rules with their examples, and their tables, views and questions.

    Checks the built-in pack, the config file's and each DIR. The store is neither read nor changed.
    Exits with 1 on an error; warnings pass.
    """
    from etl.engine.check import check_packs

    findings = check_packs([*load_config().rules, *folders, *more])
    if format == "table":
        for found in findings:
            if found.subject == "file":
                say(f"{found.level}: {found.message}")
            elif found.level != "ok":
                example = "" if found.subject == "lint" else f", {found.subject}"
                say(f'{found.place}: {found.level}: rule "{found.rule}"{example}: {found.message}')
    else:
        print_rows(map(asdict, findings), format)
    passed, warnings, errors = (sum(found.level == level for found in findings) for level in ("ok", "warning", "error"))
    (say if format == "table" else note)(f"Examples passed: {passed}. Errors: {errors}. Warnings: {warnings}.")
    if errors:
        sys.exit(1)
