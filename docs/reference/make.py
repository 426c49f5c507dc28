"""Write the reference pages beside this file, from the commands, declarations and views themselves."""

import inspect
import itertools
from collections.abc import Iterator
from pathlib import Path

import click

import etl
from etl.asking.questions import questions
from etl.cli.main import cli
from etl.declarations import Declaration
from etl.engine.layout import stored_graph
from etl.engine.packs import pack_files
from etl.engine.updates import rehearse

NOTICE = "<!-- Written by docs/reference/make.py -->"
COMMON = ("--db", "--format", "--json", "--project", "--all-projects")


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def paragraph(text: str) -> str:
    """Click keeps the lines of a paragraph that opens with a backspace."""
    return f"```text{text[1:]}\n```" if text.startswith("\b") else " ".join(text.split())


def leaves(context: click.Context) -> Iterator[click.Context]:
    if not isinstance(group := context.command, click.Group):
        yield context
        return
    for name in group.list_commands(context):
        if (found := group.get_command(context, name)) and not found.hidden:
            yield from leaves(click.Context(found, context, name))


def commands() -> Iterator[str]:
    yield "A command's last line lists its [common options](../configuration.md#conventions-of-every-command).\n"
    for context in leaves(click.Context(cli, info_name="etl")):
        command = context.command
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
        about = [paragraph(part) for part in inspect.cleandoc(command.help).split("\n\n")]
        params = [option for option in command.params if isinstance(option, click.Option)]
        options = [found for option in params if (found := option.get_help_record(context))]
        common = [f"`{flags}`" for flags, _ in options if flags.split()[0] in COMMON]
        own = [f"- `{flags}` {text}".rstrip() for flags, text in options if flags.split()[0] not in COMMON]
        yield "\n".join([f"## `{usage}`", "\n".join(about), *own, *[f"- {', '.join(common)}"] * bool(common), ""])


def signature(declared: Declaration) -> str:
    arguments = ", ".join(name if name == kind else f"{name}: {kind}" for name, kind in declared.columns.items())
    arguments += f"; by name: {', '.join(declared.details)}" * bool(declared.details)
    return f"`{declared.name}({arguments})`"


def predicates(con) -> Iterator[str]:
    graph = stored_graph(con)
    yield "Each is also a view, with `fact_id`, `confidence`, `rule`, `session_id` and `ts` after its arguments.\n"
    yield "| Predicate | Holds for | Rules |\n|---|---|---|"
    for name, declared in sorted(graph.predicates.items()):
        rules = ", ".join(f"{rule.name} ({rule.confidence})" for rule in graph.rules if name in rule.predicates)
        yield f"| {signature(declared)} | {cell(declared.about)} | {rules} |"
    yield "\n## Relations\n\nWhat rules and queries may also read: the archive, and what the parsers found.\n"
    yield "| Relation | One row is |\n|---|---|"
    for _, declared in sorted(graph.declarations.items()):
        if declared.kind == "relation":
            yield f"| {signature(declared)} | {cell(declared.about)} |"


def public_views() -> dict[str, str]:
    """Each view's opening comment, by name."""
    found = {}
    for file in (Path(found.path) for found in pack_files([]) if found.role == "view"):
        lines = list(itertools.takewhile(lambda line: line.startswith("--"), file.read_text("utf-8").splitlines()))
        if "-- internal" not in lines:
            found[file.stem] = " ".join(
                line[3:] for line in lines if not line.startswith(("-- kept:", "-- only with:"))
            )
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
        parts = {"commands": commands(), "predicates": predicates(con), "views": views(con), "python": functions()}
        return {
            f"{name}.md": "\n".join([f"# {name.title()}\n\n{NOTICE}\n", *lines]).rstrip() + "\n"
            for name, lines in parts.items()
        }


if __name__ == "__main__":
    for page, text in pages().items():
        Path(__file__).with_name(page).write_text(text, encoding="utf-8")
