"""Error lines of a text, each reduced to a signature that is the same wherever and whenever the error occurs."""

import re
from collections.abc import Callable
from functools import cache

from etl.parse.tables import table

MAX_SIGNATURES = 5
MAX_LINE_CHARACTERS = 400
MAX_TEXT_CHARACTERS = 200_000

_FEW_LINES = 4
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@cache
def _pattern(*lists: str) -> re.Pattern[str]:
    return re.compile("|".join(pattern for name in lists for pattern in table("errors")[name]))


@cache
def _replacements() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in table("errors")["replacements"]]


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def signatures(text: str, *, needs_format: bool = False) -> list[tuple[str, str]]:
    """(signature, line) for the errors in text that is known to report a failure, such as a pasted error.

    Lines in a known format come first. Without any, lines worded like an error count, and then a lone line,
    unless `needs_format`.
    """
    lines = _lines(text)
    found = _matching(lines, _pattern("verdict", "complaint", "message").match)
    if needs_format:
        return _signed(found)
    found = found or _matching(lines, _pattern("wording").search)[:2]
    if not found and len(lines) <= _FEW_LINES:
        found = _matching(lines, bool)
        found = found if len(found) == 1 else []
    return _signed(found)


def verdict_signatures(text: str) -> list[tuple[str, str]]:
    """Only what a compiler, linter or test runner reports in its own format."""
    return _signed(_matching(_lines(text), _pattern("verdict").match))


def complaint_signatures(text: str) -> list[tuple[str, str]]:
    """Only what the shell or a file utility says of itself, as in `cat: x: No such file or directory`."""
    return _signed(_matching(_lines(text), _pattern("complaint").match))


def _lines(text: str) -> list[tuple[str, str]]:
    """Each distinct line: without its log prefix, and as printed."""
    if len(text) > MAX_TEXT_CHARACTERS:
        text = text[: MAX_TEXT_CHARACTERS // 2] + "\n" + text[-MAX_TEXT_CHARACTERS // 2 :]
    prefix_of = _pattern("prefix").match
    lines = dict.fromkeys([line.strip()[:MAX_LINE_CHARACTERS] for line in without_colour(text).splitlines()])
    return [(line[prefix.end() :] if (prefix := prefix_of(line)) else line, line) for line in lines if len(line) > 5]


def _matching(lines: list[tuple[str, str]], is_error: Callable[[str], object]) -> list[tuple[str, str]]:
    is_noise = _pattern("noise").match
    return [line for line in lines if is_error(line[0]) and not is_noise(line[0])]


def _signed(lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    found: dict[str, str] = {}
    for signature, line in lines[: 10 * MAX_SIGNATURES]:
        for pattern, replacement in _replacements():
            signature = pattern.sub(replacement, signature)
        # Placeholders alone would match every other error of the same shape.
        if re.search(r"(?<![<\w])[^\W\d]{3}", signature):
            found.setdefault(signature.strip()[:200], line)
        if len(found) == MAX_SIGNATURES:
            break
    return list(found.items())
