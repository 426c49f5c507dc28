"""The places of secrets in rules/tables/secrets.toml, and its expressions, as RE2 patterns over UTF-8 bytes."""

from functools import cache, partial
from typing import Any, NamedTuple

import re2

from etl.tables import expression, filled, regex, table

Span = tuple[int, int, str]

part = partial(expression, "secrets")
# For one short name or candidate at a time, where `re` is quicker to call than RE2.
known = partial(regex, "secrets")


class Shape(NamedTuple):
    kind: str
    trigger: str
    pattern: str
    check: str


@cache
def shapes(group: str) -> list[Shape]:
    rows = (entry | row for entry in table("secrets")[group] for row in entry.get("each", [{}]))
    return [Shape._make(filled("secrets", row[field], **row) for field in Shape._fields) for row in rows]


def _options() -> Any:
    chosen = re2.Options()
    chosen.encoding = re2.Options.Encoding.LATIN1
    chosen.max_mem = 32 << 20
    return chosen


@cache
def compiled(pattern: str) -> Any:
    """As in the table, {key} stands for the expression of that key."""
    return re2.compile(filled("secrets", pattern).encode(), _options())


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
