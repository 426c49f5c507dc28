"""Shell calls that ran certain programs, with their parsed commands."""

import re
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from etl.parse.arguments import Arguments, read_arguments

_CALLS = """
with chosen as (
    select action, list((position, program, args, stdin) order by position) as commands
    from command
    where list_contains($programs, program)
    group by action
)
select action_id, session_id, seq, ts, outcome, coalesce(output, ''), branch, reported_commit, commands
from actions join chosen on action = action_id
where outcome <> 'denied'
order by session_id, seq, action_id
"""


class Command(NamedTuple):
    position: int
    program: str
    given: Arguments
    stdin: str | None


class Call(NamedTuple):
    action: str
    session_id: str
    seq: int
    ts: datetime | None
    outcome: str
    output: str
    branch: str | None
    reported_commit: str | None
    commands: list[Command]

    def git(self, *subcommands: str) -> list[Command]:
        return [
            one for one in self.commands if one.program == "git" and next(iter(one.given.operands), "") in subcommands
        ]


def calls_of(con: DuckDBPyConnection, programs: list[str]) -> list[Call]:
    """The calls in session order, each with only its commands of those programs."""
    calls = []
    for *call, rows in con.execute(_CALLS, {"programs": programs}).fetchall():
        commands = [Command(at, name, read_arguments(name, args or []), stdin) for at, name, args, stdin in rows]
        calls.append(Call._make((*call, commands)))
    return calls


def joined_message(parts: list[str]) -> str:
    """A message from its paragraphs. Shell quoting leaves the @ signs of a PowerShell here-string on them."""
    return "\n\n".join(re.sub(r"\A@\r?\n|\n@\Z", "", part).strip() for part in parts).strip()
