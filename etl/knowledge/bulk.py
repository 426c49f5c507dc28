"""Adding many rows to a table in one statement."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def insert(con: "DuckDBPyConnection", table: str, records: Sequence[Mapping[str, Any]]) -> None:
    if not records:
        return
    import pyarrow

    con.register("new_records", pyarrow.Table.from_pylist(records))
    try:
        con.execute(f"insert into {table} by name select * from new_records")
    finally:
        con.unregister("new_records")
