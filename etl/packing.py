"""Rows on their way from Python to DuckDB.

Arrow loads five times as fast as JSON, but importing PyArrow costs more than a few thousand rows do: 0.2 s, and where
pandas is installed, 0.4 s more. So a few rows, as of one more session, go as JSON.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

FEW_ROWS = 3000


@dataclass(frozen=True)
class Lines:
    """A JSON array on each line, and the SQL types of its values."""

    columns: Mapping[str, str]
    text: str


def packed(columns: Mapping[str, str], rows: Sequence[Sequence[Any]]) -> Any:
    """The rows as `Lines` if they are few, else as an Arrow table.

    `columns` gives their SQL types, and there must be at least one row.
    """
    if len(rows) <= FEW_ROWS:
        return Lines(columns, b"\n".join([orjson.dumps(tuple(row), _plain) for row in rows]).decode())
    import pyarrow as pa

    types = {"varchar": pa.string(), "varchar[]": pa.list_(pa.string()), "bigint": pa.int64(), "double": pa.float64()}
    types["bigint[]"] = pa.list_(pa.int64())
    values = zip(columns.items(), zip(*rows, strict=True), strict=True)
    return pa.table({name: pa.array(own, types.get(kind.lower())) for (name, kind), own in values})


def _plain(value: Any) -> Any:
    """What orjson cannot write. Bytes become text that DuckDB casts back to a blob."""
    return "".join(f"\\x{byte:02x}" for byte in value) if isinstance(value, bytes) else list(value)
