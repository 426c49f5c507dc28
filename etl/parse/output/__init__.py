"""What calls printed, and which of them silence a check, as the relations of facts/output.toml."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from etl.parse.output.calls import Command, is_clean, read_call
from etl.parse.output.errors import tool_failures
from etl.parse.output.silencing import silencing_calls

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SHELL_CALLS = """
    select action_id, session_id, actions.command, outcome, coalesce(output, ''), coalesce(cwd, ''), commands
    from actions join (
        select action, list((position, program, args, name, operation, is_piped, is_masked, is_plumbing)) as commands,
            bool_or(operation in ('test', 'build', 'lint', 'run', 'verification')) as may_check
        from command group by action
    ) on action = action_id
    where may_check or outcome = 'error'
"""
_TOOL_ERRORS = """
    select action_id, session_id, tool, output, coalesce(path, given_url, '') from actions
    where kind != 'shell' and outcome = 'error' and output is not null
"""


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    tests, failed, clean = [], [], []
    for action, session, script, outcome, output, folder, rows in con.execute(_SHELL_CALLS).fetchall():
        commands = list(map(Command._make, rows))
        reading = read_call(outcome, output, commands, folder)
        if outcome == "ok" and not reading.failures and is_clean(script, output, commands):
            clean.append((action, session))
        tests += [(action, session, *row) for row in reading.tests]
        failed += [(action, session, reading.basis, failure) for failure in reading.failures]
    for action, session, tool, output, target in con.execute(_TOOL_ERRORS).fetchall():
        failed += [(action, session, "tool", failure) for failure in tool_failures(tool, output, target)]
    return {
        "test_evidence": tests,
        "error_line": [
            (action, session, *failure[:2], basis, *failure[2:]) for action, session, basis, failure in failed
        ],
        "clean_check": clean,
        "silencing": list(silencing_calls(con, sorted({session for _, session, _, _ in failed}))),
    }
