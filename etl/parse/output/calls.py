"""What one shell call's output and exit status say of its tests and errors."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from etl.parse.output.errors import complaints, failures, verdicts
from etl.parse.output.lines import lines_of, without_colour
from etl.parse.output.runners import summaries
from etl.parse.signatures import Failure
from etl.tables import pattern, table

_OWN_EXPORT = re.compile(r"knowledge\.jsonl|(?:^|/)\.etl(?:/|$)|llms(?:-full)?\.txt").search
_CHECKS = frozenset({"test", "build", "lint"})
_SHOWS_TEXT = frozenset({"read", "search"})


class Command(NamedTuple):
    position: int
    program: str
    args: list[str]
    name: str
    operation: str | None
    is_piped: bool
    is_masked: bool
    is_plumbing: bool


class Reading(NamedTuple):
    tests: list[tuple[str, str, str]]
    basis: str
    failures: list[Failure]


class _Call(NamedTuple):
    outcome: str
    output: str
    commands: list[Command]
    folder: str


def read_call(outcome: str, output: str, commands: Iterable[Command], folder: str = "") -> Reading:
    call = _Call(outcome, without_colour(output).replace("\r\n", "\n"), sorted(commands), folder)
    evidence = list(_test_evidence(call))
    return Reading(evidence, *_errors(call, {summary for _, summary, _ in evidence}))


def is_clean(script: str, output: str, commands: list[Command]) -> bool:
    """Whether the builds and lints of a call that exited with 0 have passed, although their own status is hidden."""
    hidden = [command for command in commands if command.is_masked and command.operation in _CHECKS]
    if not hidden or any(command.operation == "test" or _shows_text(command) for command in commands):
        return False
    lines = [line for line in lines_of(output).bare if not pattern("errors", "no_output").match(line)]
    text = "\n".join(lines)
    if len(re.findall(f"^(?:{pattern('errors', 'success').pattern})", text, re.MULTILINE)) >= len(hidden):
        return not failures(text, needs_format=True)
    # Empty output is no proof if errors could have been redirected, or the check was cut short.
    filters = {after.program for before, after in pairwise(sorted(commands)) if before.is_piped}
    if not filters or not filters <= set(table("errors")["plain_filters"]) or re.search(r">(?!&)|timeout\b", script):
        return False
    if lines:
        return all(map(pattern("errors", "echo").match, lines))
    return all(pattern("errors", "quiet_programs").match(command.program) for command in hidden)


def _test_evidence(call: _Call) -> Iterator[tuple[str, str, str]]:
    """(runner, what its summary says, what the exit status says) for each runner of a call."""
    tests = [command for command in call.commands if command.operation == "test"]
    # A script such as `make ci` may run tests, but a summary next to `cat old.log` could be anyone's.
    is_script = any(command.operation in ("run", "lint", "build", "verification") for command in call.commands)
    if not tests and (not is_script or any(_shows_text(command) or _is_own(command) for command in call.commands)):
        return
    status = _exit_verdict(call, tests)
    found = summaries(call.output, is_test_command=bool(tests)) if call.outcome in ("ok", "error") else []
    for runner, result, in_parts, _ in found:
        is_unsure = result == "pass" and in_parts and _may_hide_failures(call)
        yield runner, "unknown" if is_unsure else result, status
    if not found:
        is_broken = call.outcome in ("ok", "error") and status != "pass" and _only_checks(call, {"test"})
        summary = "fail" if is_broken and verdicts(call.output) else "unknown"
        for runner in dict.fromkeys(command.name for command in tests):
            yield runner, summary, status


def _exit_verdict(call: _Call, tests: list[Command]) -> str:
    if not tests or any(command.is_masked for command in tests):
        return "unknown"
    if call.outcome == "ok":
        return "pass"
    seldom_fail = table("errors")["seldom_fail"]
    suspects = [command for command in call.commands if not command.is_masked and command.program not in seldom_fail]
    never_started = re.search(r"command not found|\bcd:", call.output)
    return "fail" if call.outcome == "error" and suspects == tests and not never_started else "unknown"


def _may_hide_failures(call: _Call) -> bool:
    """Whether a filter after the runner could have let one package's "ok" through and dropped another's failure."""
    is_downstream = False
    for command in call.commands:
        if is_downstream and command.program == "head":
            limit = re.search(r"\d{1,9}", " ".join(command.args))
            if call.output.count("\n") + 1 >= (int(limit[0]) if limit else 10):
                return True
        elif is_downstream and command.program in ("grep", "egrep", "rg"):
            is_inverted = any(re.fullmatch(r"-[a-zA-Z]*v[a-zA-Z]*", arg) for arg in command.args)
            if is_inverted == ("fail" in " ".join(command.args).lower()):
                return True
        is_downstream = command.is_piped and (is_downstream or command.operation == "test")
    return False


def _errors(call: _Call, test_results: set[str]) -> tuple[str, list[Failure]]:
    """The errors of a call, and whether its "status" or a tool's "verdict" shows that it failed."""
    if any(_is_own(command) for command in call.commands):
        return "", []
    if call.outcome == "error":
        working = [command for command in call.commands if not command.is_plumbing and not _shows_text(command)]
        if not working or _shows_text(call.commands[-1]):
            return "status", complaints(call.output, call.folder)
        surest = verdicts(call.output, call.folder) if "fail" in test_results else _after_passing_tests(call)
        # With several commands, or a login's banner, a line that is not worded like an error is just output.
        own = [command for command in call.commands if command.program != "cd"]
        is_alone = len(own) == 1 and own[0].operation not in ("inspect", "network")
        return "status", surest or failures(call.output, call.folder, trusts_lone_line=is_alone)
    is_hidden = any(command.is_masked and command.operation in _CHECKS for command in call.commands)
    if call.outcome == "ok" and "fail" in test_results:
        return "verdict", verdicts(call.output, call.folder)
    if call.outcome == "ok" and is_hidden and test_results != {"pass"} and _only_checks(call, _CHECKS):
        return "verdict", verdicts(call.output, call.folder)
    return "", []


def _after_passing_tests(call: _Call) -> list[Failure]:
    """Tests that pass often log the errors that they provoke, so the call failed of what came after them."""
    found = summaries(call.output, is_test_command=False)
    if not found or any(summary.result == "fail" for summary in found):
        return []
    rest = call.output[max(summary.end for summary in found) :].partition("\n")[2]
    return failures(rest, call.folder, needs_format=True)


def _only_checks(call: _Call, wanted: set[str] | frozenset[str]) -> bool:
    """Whether the output comes from checks of the wanted kinds, with no other check's and no file's text in it."""
    return not any(_shows_text(command) or command.operation in _CHECKS - wanted for command in call.commands)


def _shows_text(command: Command) -> bool:
    return command.operation in _SHOWS_TEXT or command.name in table("errors")["shows_history"]


def _is_own(command: Command) -> bool:
    """This tool prints the errors that it has recorded, and must not learn them a second time."""
    return command.program == "etl" or (_shows_text(command) and any(_OWN_EXPORT(arg) for arg in command.args))
