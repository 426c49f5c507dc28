"""What a place of secrets is described with: RE2 patterns over UTF-8 bytes.

Each shape has a short `trigger` and a full `pattern`. Triggers are searched together, and only the shapes
that they name are tried. A trigger must match wherever its pattern does. One without a secret's name in it must also
match once the text is escaped as JSON, so it has no word boundaries and allows a backslash before quotes and tabs.
Long triggers, and `.*` in them, multiply the states that RE2 must build, and can slow the search fifty times.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import re2

Span = tuple[int, int, str]
Check = Literal["format", "given", "literal", "unusual", "header", "cookie", "pairs", "named", "near", "field", "prose"]


class Shape(NamedTuple):
    """The last group of `pattern` that took part is the candidate; `check` says how it is judged.

    `named`, `near`, `field` and `prose` take two groups before it: the name, and what links it to the value.
    A layout that no pattern can describe has a function instead, which is given the pattern and the text.
    """

    kind: str
    trigger: str
    pattern: str
    check: Check | Callable[[Any, bytes], Iterator[Span]]


# A word starts here; an escaped newline ends in a letter, which `\b` would join to the word.
START = r"(?:\b|\\[nrt]|%[0-9A-F]{2})"
QUOTE = r"""\\*["']"""
BARE = r"""(?:[^\s"'`\\;&|<>()]|\\[$!#&*()@;])+"""
# Quotes are part of the candidate, since a literal is judged differently from a bare word.
STRING = r"""\\+"[^"\n]*"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|`[^`\s]*`"""
VALUE = rf"""({STRING}|["']?{BARE})"""
# What a listing puts before a file's line: its number, a diff's sign, or grep's file name.
MARGIN = r"(?: *\d+(?:→|\t)|(?:[\w./-]+[:-])?\d+[:-]|\+)?"


def _options() -> Any:
    chosen = re2.Options()
    chosen.encoding = re2.Options.Encoding.LATIN1
    chosen.max_mem = 32 << 20
    return chosen


@cache
def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def compiled_set(patterns: list[str]) -> Any:
    together = re2.Set.SearchSet(_options())
    for pattern in patterns:
        together.Add(pattern.encode())
    together.Compile()
    return together


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def unquote(data: bytes, start: int, end: int) -> tuple[int, int, bool]:
    """The span inside a value's quotes, and whether it had any."""
    opening = start
    while opening < end - 1 and data[opening] == ord("\\"):
        opening += 1
    if data[opening] not in b"\"'`":
        return start, end, False
    if end - 1 > opening and data[end - 1] == data[opening]:
        end -= 1
        while opening > start and end > opening + 1 and data[end - 1] == ord("\\"):
            end -= 1
    return opening + 1, end, True
