"""`etl show`."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Any

import click

import etl
from etl.cli.options import (
    db_option,
    formats,
)
from etl.cli.output import print_json, print_rows, say
from etl.text import markdown_block, markdown_line

SPEAKERS = {"human": "User", "agent": "Agent", "subagent": "Subagent", "harness": "Client"}
SHOWN_OF_CLIENT = ("plan", "interruption", "api_error")


@click.command()
@click.argument("session")
@click.option("--full", is_flag=True, help="Also tool output, thinking and the client's own messages.")
@db_option
@formats("table", "markdown", "json", "jsonl", "csv")
def show(session: str, full: bool, db: Path | None, format: str) -> None:
    """Print a session's prompts, actions and usage from the archive.

    SESSION is its id, or the start of it.
    """
    found = etl.show(session, db)
    if format == "json":
        print_json(found)
    elif format in ("jsonl", "csv"):
        columns = ["seq", "ts", "thread", "step", "id", "author", "kind", "tool", "outcome", "text", "output"]
        print_rows([dict.fromkeys(columns) | step for step in found["steps"]], format, columns)
    elif format == "markdown":
        say("\n\n".join(_markdown(found, full)))
    else:
        say("\n".join(_plain(found, full)))
        print_rows(found["usage"], "table")


def _headed_steps(found: dict[str, Any], full: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    for step in found["steps"]:
        if step["step"] == "action":
            who = step["tool"] + ("" if step["outcome"] == "ok" else f" ({step['outcome']})")
        elif full or _is_conversation(step):
            who = SPEAKERS[step["author"]] + ("" if step["kind"] in ("text", "prompt") else f" ({step['kind']})")
        else:
            continue
        when = f"{step['ts']:%H:%M:%S} " if "ts" in step else ""
        yield when + who + ("" if step["thread"] == "main" else f" in {step['thread'][:8]}"), step


def _is_conversation(message: dict[str, Any]) -> bool:
    kind: str = message["kind"]
    return kind in SHOWN_OF_CLIENT if message["author"] == "harness" else kind != "thinking"


def _about(found: dict[str, Any]) -> str:
    times = found["started_at"] and f"{found['started_at']:%Y-%m-%d %H:%M} to {found['ended_at']:%Y-%m-%d %H:%M} UTC"
    return ", ".join(filter(None, (found["session_id"], found["project"], found["branch"], times)))


def _plain(found: dict[str, Any], full: bool) -> Iterator[str]:
    yield f"{found['title'] or 'Untitled'}\n{_about(found)}\n"
    for heading, step in _headed_steps(found, full):
        if step["step"] == "message":
            yield f"{heading}\n{indent(step['text'], '    ')}"
        elif full:
            yield f"{heading}\n{indent(step['text'], '    ')}\n{indent(step.get('output', ''), '    | ')}"
        else:
            line = " ".join(step["text"].split())
            yield f"{heading}: {line[:160]}{'…' * (len(line) > 160)}"
    yield ""


def _markdown(found: dict[str, Any], full: bool) -> Iterator[str]:
    yield f"# {markdown_line(found['title'] or 'Untitled')}\n\n{markdown_line(_about(found))}"
    for heading, step in _headed_steps(found, full):
        yield f"{'##' if step.get('author') == 'human' else '###'} {markdown_line(heading)}"
        yield markdown_block(step["text"])
        if full and step.get("output"):
            yield markdown_block(step["output"])
    if found["usage"]:
        names = list(found["usage"][0])
        values = [
            [round(value, 4) if type(value) is float else value for value in row.values()] for row in found["usage"]
        ]
        cells = [[markdown_line("unknown" if value is None else str(value)) for value in row] for row in values]
        yield "## Usage"
        yield "\n".join(f"| {' | '.join(row)} |" for row in [names, ["---"] * len(names), *cells])
