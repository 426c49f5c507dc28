"""The failures in a hook's event. Most events have none, so nothing is imported before it is needed."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl.parse.signatures import Failure

_SHELLS = ("Bash", "PowerShell")
_LONGEST_OUTPUT = 10_000  # Claude Code cuts errors at this length too.


def reported_failures(event: dict[str, Any]) -> "list[Failure]":
    """Those of a call that the client knows to have failed."""
    if event.get("is_interrupt") or not event.get("error"):
        return []
    from etl.parse.output.errors import failures, tool_failures

    tool, error = str(event.get("tool_name") or "Bash"), _cut(str(event["error"]))
    return failures(error) if tool.rpartition("__")[2] in _SHELLS else tool_failures(tool, error)


def hidden_failures(event: dict[str, Any]) -> "list[Failure]":
    """Those of a test, build or lint whose exit status was lost, as behind `| tail`."""
    tool, given, answer = event.get("tool_name", "Bash"), event.get("tool_input"), event.get("tool_response")
    if tool not in _SHELLS or not isinstance(given, dict) or not isinstance(answer, dict) or answer.get("interrupted"):
        return []
    script = str(given.get("command"))
    if not re.search(r"[|;\n]", script):
        return []
    from etl.parse.tables import pattern

    output = _cut(f"{answer.get('stdout') or ''}\n{answer.get('stderr') or ''}")
    if not pattern("errors", "cues").search(re.sub(r"\x1b\[[0-9;]*m", "", output)):
        return []
    from etl.parse.shell.commands import commands_of
    from etl.parse.shell.operations import is_plumbing

    commands = commands_of(tool, script)
    if all(is_plumbing(command.program) for command in commands):
        return []
    from etl.parse.output.calls import Command, read_call

    rows = (
        Command(
            at, c.program, c.args, c.name, c.operation, c.written.is_piped, c.written.is_masked, is_plumbing(c.program)
        )
        for at, c in enumerate(commands)
    )
    return read_call("ok", output, rows).failures


def _cut(text: str) -> str:
    half = _LONGEST_OUTPUT // 2
    return text if len(text) <= _LONGEST_OUTPUT else f"{text[:half]}\n{text[-half:]}"
