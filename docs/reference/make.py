"""Write the reference pages beside this file, from the commands, declarations and views themselves."""

import inspect
import itertools
from collections.abc import Iterator
from pathlib import Path

import click

import etl
from etl.cli.main import cli
from etl.declarations import Declaration, builtin_declarations
from etl.derive.plan import stored_program
from etl.derive.queries import SCRIPT_FOLDERS
from etl.pipeline import rehearse
from etl.questions import questions
from etl.resources import data_folder

NOTICE = "<!-- Written by docs/reference/make.py -->"


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def commands(command: click.Command, parent: click.Context | None = None, name: str = "etl") -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=116, max_content_width=116)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            if (found := command.get_command(context, inner)) and not found.hidden:
                yield from commands(found, context, inner)


def signature(declared: Declaration) -> str:
    arguments = ", ".join(name if name == kind else f"{name}: {kind}" for name, kind in declared.columns.items())
    return f"`{declared.name}({arguments})`"


def predicates(con) -> Iterator[str]:
    program = stored_program(con)
    yield "Each is also a view, with `fact_id`, `confidence`, `rule`, `session_id` and `ts` after its arguments.\n"
    yield "| Predicate | Holds for | Rules |\n|---|---|---|"
    for name, declared in sorted(program.predicates.items()):
        rules = ", ".join(f"{rule.name} ({rule.confidence})" for rule in program.rules if name in rule.predicates)
        yield f"| {signature(declared)} | {cell(declared.about)} | {rules} |"
    yield "\n## Relations\n\nWhat rules and queries may also read: the archive, and what the parsers found.\n"
    yield "| Relation | One row is |\n|---|---|"
    for _, declared in sorted(builtin_declarations().items()):
        if declared.kind == "relation":
            yield f"| {signature(declared)} | {cell(declared.about)} |"


def public_views() -> dict[str, str]:
    """Each view's opening comment, by name."""
    found = {}
    for file in data_folder("queries").glob("*/*.sql"):
        lines = list(itertools.takewhile(lambda line: line.startswith("--"), file.read_text("utf-8").splitlines()))
        if file.parent.name not in SCRIPT_FOLDERS and "-- internal" not in lines:
            found[file.stem] = " ".join(line[3:] for line in lines if not line.startswith("-- kept:"))
    return dict(sorted(found.items()))


def views(con) -> Iterator[str]:
    yield "These, and one view for each [predicate](predicates.md), stay from release to release and may gain columns."
    yield "Any other table or view in the store is internal. Times are UTC.\n"
    for name, about in public_views().items():
        columns = ", ".join(f"`{column}`" for column in con.sql(f'from "{name}"').columns)
        yield f"## {name}\n\n{about}\n\n{columns}\n"
    yield "## Named questions\n\n| `etl ask` | Asks | Rows |\n|---|---|---|"
    for question in questions():
        yield f"| `{question.name}` | {cell(question.question)} | {cell(question.rows)} |"


def functions() -> Iterator[str]:
    yield "`import etl` gives these. Each raises `etl.EtlError` with a message for people, and `db` defaults as for"
    yield "[the command](../configuration.md).\n"
    for name in etl.__all__:
        if inspect.isfunction(function := getattr(etl, name)):
            given = inspect.signature(function)
            plain = [parameter.replace(annotation=parameter.empty) for parameter in given.parameters.values()]
            call = given.replace(parameters=plain, return_annotation=given.empty)
            yield f"## {name}\n\n```python\netl.{name}{call}\n```\n\n{inspect.getdoc(function)}\n"


def pages() -> dict[str, str]:
    with rehearse([]) as con:
        parts = {"commands": commands(cli), "predicates": predicates(con), "views": views(con), "python": functions()}
        return {
            f"{name}.md": "\n".join([f"# {name.title()}\n\n{NOTICE}\n", *lines]).rstrip() + "\n"
            for name, lines in parts.items()
        }


if __name__ == "__main__":
    for page, text in pages().items():
        Path(__file__).with_name(page).write_text(text, encoding="utf-8")
