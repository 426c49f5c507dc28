"""Handing many rows to DuckDB in one statement."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from duckdb import DuckDBPyConnection

from etl.packing import Lines, Stream, packed
from etl.sql import quoted


@contextmanager
def staged(con: DuckDBPyConnection, name: str, rows: Lines | Stream) -> Iterator[str]:
    """Make packed rows a relation of this name for the block.

    After an error it is not dropped, since the aborted transaction would raise a second error that hides the first.
    """
    if isinstance(rows, Lines):
        con.execute(f"create or replace temp table {name} as {_select(rows)}", [rows.text])
        yield name
        con.execute(f"drop table temp.{name}")
    else:
        con.register(name, rows)
        yield name
        con.unregister(name)


def insert(con: DuckDBPyConnection, table: str, rows: Sequence[Mapping[str, Any]] | Sequence[Sequence[Any]]) -> None:
    """A dict's values go by name, and a tuple's by position."""
    if not rows:
        return
    columns = {name: str(kind) for name, kind, *_ in con.execute(f"from {table} limit 0").description}
    if isinstance(first := rows[0], Mapping):
        columns = {name: columns[name] for name in first}
    values = [[row.get(name) for name in columns] if isinstance(row, Mapping) else row for row in rows]
    insert_packed(con, table, packed(columns, values))


def insert_packed(con: DuckDBPyConnection, table: str, rows: Lines | Stream) -> None:
    if isinstance(rows, Lines):
        con.execute(f"insert into {table} by name {_select(rows)}", [rows.text])
    else:
        with staged(con, "new_rows", rows):
            con.execute(f"insert into {table} by name from new_rows")


def _select(rows: Lines) -> str:
    values = (
        f"line[{at}]::{'json::' * kind.endswith(']')}{kind} as {quoted(name)}"
        for at, (name, kind) in enumerate(rows.columns.items(), 1)
    )
    lines = """select from_json(unnest(string_split(?, chr(10))), '["VARCHAR"]') as line"""
    return f"select {', '.join(values)} from ({lines})"
