"""Shell calls that ran certain programs, with their parsed commands, and a reader of command-line options."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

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
    args: list[str]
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


def calls_of(con: DuckDBPyConnection, programs: list[str]) -> list[Call]:
    """The calls in session order, each with only its commands of those programs."""
    return [
        Call._make((*row[:-1], [Command(at, program, args or [], stdin) for at, program, args, stdin in row[-1]]))
        for row in con.execute(_CALLS, {"programs": programs}).fetchall()
    ]


@dataclass
class Arguments:
    operands: list[str]
    options: list[tuple[str, str]]

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def value(self, *names: str) -> str | None:
        return next(reversed(self.values(*names)), None) or None

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))


def read_arguments(args: Sequence[str], valued: Collection[str]) -> Arguments:
    """Read `--name=value`, `--name value` and clusters such as `-qam value`; `valued` options take a value."""
    found = Arguments([], [])
    rest = iter(args)
    for word in rest:
        if word == "--":
            found.operands.extend(rest)
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            found.options.append((name, next(rest, "") if name in valued and not equals else value))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    found.options.append((f"-{letter}", word[end:].removeprefix("=") or next(rest, "")))
                    break
                found.options.append((f"-{letter}", ""))
        else:
            found.operands.append(word)
    return found


def git_subcommand(command: Command) -> tuple[str, list[str]]:
    """The subcommand and its arguments, past git's own options; an empty name for any other program."""
    args, at = command.args, 0
    while at < len(args) and args[at].startswith("-"):
        at += 2 if args[at] in ("-C", "-c", "--git-dir", "--work-tree", "--namespace") else 1
    return (args[at], args[at + 1 :]) if command.program == "git" and at < len(args) else ("", [])


def joined_message(parts: list[str]) -> str:
    """A message from its paragraphs. Shell quoting leaves the @ signs of a PowerShell here-string on them."""
    return "\n\n".join(re.sub(r"\A@\r?\n|\n@\Z", "", part).strip() for part in parts).strip()
