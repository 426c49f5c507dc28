"""What test runners say of a run, by rules/tables/runners.toml."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from etl.tables import from_tables, table


class Summary(NamedTuple):
    runner: str
    result: str
    in_parts: bool
    end: int
    """Where in the output the runner's last verdict ends."""


@from_tables
def _line_start() -> re.Pattern[str]:
    """Indentation, and the labels that CI, compose and monorepo tools put before each line."""
    return re.compile(rf"[ \t]*(?:{'|'.join(table('errors')['prefix'])})?")


@from_tables
def _cues() -> list[tuple[str, str]]:
    return [(cue, runner) for runner, known in table("runners").items() for cue in known["cues"]]


@from_tables
def _verdicts(runner: str) -> re.Pattern[str]:
    known = table("runners")[runner]
    return re.compile(f"(?P<fail>{known['fail']})|(?P<pass>{known['pass']})", re.MULTILINE)


def summaries(output: str, *, is_test_command: bool) -> list[Summary]:
    results: dict[str, str] = {}
    ends: dict[str, int] = {}
    for cue, runner in [entry for entry in _cues() if entry[0] in output]:
        for start in _lines_with(cue, output):
            if results.get(runner) != "fail" and (verdict := _verdicts(runner).match(output, start)):
                results[runner] = str(verdict.lastgroup)
                ends[runner] = max(ends.get(runner, 0), verdict.end())
    known = table("runners")
    return [
        Summary(runner, result, known[runner].get("in_parts", False), ends[runner])
        for runner, result in results.items()
        if is_test_command or not known[runner].get("needs_test_command")
    ]


def _lines_with(cue: str, output: str) -> Iterator[int]:
    """Where the text starts on each line that holds the cue."""
    end = 0
    while end >= 0 and (found := output.find(cue, end)) >= 0:
        if label := _line_start().match(output, output.rfind("\n", 0, found) + 1):
            yield label.end()
        end = output.find("\n", found)
