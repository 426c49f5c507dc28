"""Redacting the rows of a bundle."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson
from duckdb import DuckDBPyConnection

from etl.read.redact import redact, redact_json
from etl.sql import literal, quoted
from etl.team.bundle import TYPES, Column

# Changing an id would cut rows off from each other.
_IDS = ("user", "project", "id", "key", "sessions")


def redacted(con: DuckDBPyConnection, rows: str, columns: Iterable[Column]) -> str:
    """The select `rows`, with each value that holds a secret replaced. The SQL knows such a value by its hash."""
    texts = [
        column
        for column in columns
        if column.kind in ("text", "texts", "commits")
        and column.name not in _IDS
        and not column.name.endswith(("_id", "_ids"))
    ]
    as_json = [f"to_json({quoted(column.name)})::varchar" for column in texts]
    changes: list[dict[str, str]] = [{} for _ in texts]
    result = con.execute(f"select {', '.join(as_json)} from ({rows})")
    while batch := result.fetchmany(5000):
        for column, changed, values in zip(texts, changes, zip(*batch, strict=True), strict=True):
            for text in set(values) - {None}:
                old = orjson.loads(text)
                new = redact_json(orjson.loads(old)) if column.name == "input" else _within(old)
                if new != old:
                    changed[hashlib.sha256(text.encode()).hexdigest()] = orjson.dumps(new).decode()
    replaced = [
        column.holding(f"coalesce({_looked_up(value, changed, TYPES[column.kind])}, {quoted(column.name)})")
        for column, value, changed in zip(texts, as_json, changes, strict=True)
        if changed
    ]
    return f"select * replace ({', '.join(replaced)}) from ({rows})" if replaced else rows


def _looked_up(value: str, changed: dict[str, str], kind: str) -> str:
    pairs = ", ".join(f"{literal(digest)}: {literal(new)}" for digest, new in changed.items())
    return f"from_json(map {{{pairs}}}[sha256({value})], {literal(orjson.dumps(kind).decode())})"


def _within(value: Any) -> Any:
    if isinstance(value, str):
        return _redact_short(value) if len(value) < 200 else redact(value)
    if isinstance(value, list):
        return [_within(item) for item in value]
    if isinstance(value, dict):
        return {name: _within(item) for name, item in value.items()}
    return value


_redact_short = lru_cache(maxsize=4096)(redact)
