"""The failures that a text reports, by rules/tables/errors.toml."""

import re
from collections.abc import Callable, Iterable
from itertools import product, takewhile
from urllib.parse import urlsplit

from etl.parse.output.lines import Lines, lines_of, with_details
from etl.parse.output.tests import failed_tests
from etl.parse.signatures import MAX_SIGNATURES, Failure, needs_subject, same_message, short_path, signed
from etl.tables import pattern, table

_FEW_LINES = 4
_SHORTEST_LINE = 6
_FRAMES_AWAY = 6
_DEEPEST_STACK = 60


def failures(
    text: str, folder: str = "", *, needs_format: bool = False, trusts_lone_line: bool = True
) -> list[Failure]:
    """The errors in text that is known to report a failure, such as a pasted error.

    Failed tests and lines in a known format come first. Without any, lines worded like an error count, and then a
    lone line, unless `needs_format`. Paths within `folder` count as relative to it.
    """
    lines = lines_of(text, folder)
    if tests := failed_tests(lines):
        return _beside(tests, lines)
    found = _matching(lines, pattern("errors", "verdict", "complaint", "message").match)
    if not found and not needs_format:
        found = _matching(lines, pattern("errors", "wording").search)[:2]
        if not found and trusts_lone_line and len(set(lines.bare)) <= _FEW_LINES:
            found = _matching(lines, bool)
            found = found if len(found) == 1 else []
    return _distinct(_read(lines, at) for at in found)


def verdicts(text: str, folder: str = "") -> list[Failure]:
    """Only what a compiler, linter or test runner reports in its own format."""
    lines = lines_of(text, folder)
    return _beside(failed_tests(lines), lines)


def complaints(text: str, folder: str = "") -> list[Failure]:
    """Only what the shell or a file utility says of itself, as in `cat: x: No such file or directory`."""
    lines = lines_of(text, folder)
    return _distinct(_read(lines, at) for at in _matching(lines, pattern("errors", "complaint").match))


def tool_failures(tool: str, text: str, target: str = "") -> list[Failure]:
    """The error of a tool other than the shell. `target` is the file or URL that it was given."""
    if pattern("errors", "never_started").search(text[:200]):
        return []
    lines = lines_of(pattern("errors", "tool_wrapping").sub("", text))
    if not (found := _matching(lines, bool)):
        return []
    try:
        subject = urlsplit(target).hostname or short_path(target)
    except ValueError:
        subject = ""
    at = found[0]
    message = with_details(lines.bare[at], lines.bare, at + 1, len(lines.bare))
    # Most errors of a tool are about how it was used, whatever the target.
    failure = signed(lines.printed[at], message, subject if pattern("errors", "names_nothing").search(message) else "")
    return [failure._replace(signature=f"{tool}: {failure.signature}")] if failure else []


def _beside(tests: list[Failure], lines: Lines) -> list[Failure]:
    """The failed tests, and the verdicts that are not merely what one of them said."""
    others = _distinct(_read(lines, at) for at in _matching(lines, pattern("errors", "verdict").match))
    if len(tests) == 1 and not (test := tests[0]).message:
        # A filter such as `tail` has left what the test said, but not the title above it.
        own = [one for one in others if pattern("errors", "of_a_test").match(one.line) and needs_subject(one.message)]
        for one in own[-1:]:
            tests = [signed(f"{test.line} - {one.message}", one.message, test.subject, test.runner, test.place) or test]
    if tests:
        said = [test.message for test in tests if test.message]
        others = [
            other
            for other in others
            if not pattern("errors", "of_a_test").match(other.line) or not (said or needs_subject(other.message))
            if not any(same_message(other.message, message) for message in said)
        ]
    return _distinct([*tests, *others])


def _matching(lines: Lines, is_error: Callable[[str], object]) -> list[int]:
    is_noise = pattern("errors", "noise").match
    found = [
        at
        for at, line in enumerate(lines.bare)
        if len(line) >= _SHORTEST_LINE and is_error(line) and not is_noise(line)
    ]
    return found[: 10 * MAX_SIGNATURES]


def _read(lines: Lines, at: int) -> Failure | None:
    message = with_details(lines.bare[at], lines.bare, at + 1, len(lines.bare))
    details = message.removeprefix(" ".join(lines.bare[at].split()))
    return signed(lines.printed[at] + details, message, _subject(lines.bare, at))


def _subject(lines: list[str], at: int) -> str:
    """The project's file, and function if shown, in which an error arose: on its line, or the nearest to it."""
    deeper = takewhile(lambda line: line.startswith("at "), lines[at + _FRAMES_AWAY : at + _DEEPEST_STACK])
    nearby = {
        "on": lines[at : at + 1],
        "below": [*lines[at + 1 : at + _FRAMES_AWAY], *deeper],
        "above": lines[max(at - _DEEPEST_STACK, 0) : at][::-1],
    }
    for side, candidates in nearby.items():
        for line, expression in product(candidates, table("errors")["subjects"][side]):
            if (found := re.match(expression, line)) and not pattern("errors", "library").search(found[0]):
                return " ".join(short_path(part) for part in found.groups() if part)
    return ""


def _distinct(found: Iterable[Failure | None]) -> list[Failure]:
    by_signature: dict[str, Failure] = {}
    for failure in filter(None, found):
        by_signature.setdefault(failure.signature, failure)
        if len(by_signature) == MAX_SIGNATURES:
            break
    return list(by_signature.values())
