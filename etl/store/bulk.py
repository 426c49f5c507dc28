"""Handing many rows to DuckDB in one statement."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection


@contextmanager
def staged(con: DuckDBPyConnection, name: str, rows: Any) -> Iterator[str]:
    """Arrow data, or a list of dicts, as a view of this name."""
    con.register(name, pa.Table.from_pylist(rows) if isinstance(rows, list) else rows)
    yield name
    # Not after an error: an aborted transaction would answer with a second one, which hides the first.
    con.unregister(name)


def insert(con: DuckDBPyConnection, table: str, rows: pa.Table | Sequence[Mapping[str, Any] | tuple[Any, ...]]) -> None:
    """Arrow's columns and a dict's keys go by name, and a tuple's values by position."""
    if not len(rows):
        return
    is_named = isinstance(rows, pa.Table) or not isinstance(rows[0], tuple)
    named = rows if is_named else pa.table({str(at): column for at, column in enumerate(zip(*rows, strict=True))})
    with staged(con, "new_rows", named):
        con.execute(f"insert into {table} by {'name' if is_named else 'position'} from new_rows")
