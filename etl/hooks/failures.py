"""The failures in a hook's event. Most events have none, so nothing is imported before it is needed."""

import re
from typing import TYPE_CHECKING, Any

from etl.read.claude_code.hook_calls import error_of, finished_script, tool_of

if TYPE_CHECKING:
    from etl.parse.signatures import Failure

_LONGEST_OUTPUT = 10_000  # Claude Code cuts errors at this length too.


def reported_failures(event: dict[str, Any]) -> "list[Failure]":
    """The failures of a call that the client reported as failed."""
    if not (error := error_of(event)):
        return []
    from etl.parse.output.errors import failures, tool_failures

    (tool, dialect), error = tool_of(event), _cut(error)
    return failures(error, str(event.get("cwd", ""))) if dialect else tool_failures(tool, error)


def hidden_failures(event: dict[str, Any]) -> "list[Failure]":
    """The failures of a test, build or lint whose exit status was lost, as behind `| tail`."""
    _, dialect = tool_of(event)
    if not dialect or not (finished := finished_script(event)):
        return []
    script, output = finished[0], _cut(finished[1])
    if not re.search(r"[|;\n]", script):
        return []
    from etl.tables import pattern

    if not pattern("errors", "cues").search(re.sub(r"\x1b\[[0-9;]*m", "", output)):
        return []
    from etl.parse.shell.commands import commands_of
    from etl.parse.shell.operations import is_plumbing

    commands = commands_of(dialect, script)
    if all(is_plumbing(command.program) for command in commands):
        return []
    from etl.parse.output.calls import Command, read_call

    rows = (
        Command(
            at, c.program, c.args, c.name, c.operation, c.written.is_piped, c.written.is_masked, is_plumbing(c.program)
        )
        for at, c in enumerate(commands)
    )
    return read_call("ok", output, rows, str(event.get("cwd", ""))).failures


def _cut(text: str) -> str:
    half = _LONGEST_OUTPUT // 2
    return text if len(text) <= _LONGEST_OUTPUT else f"{text[:half]}\n{text[-half:]}"
