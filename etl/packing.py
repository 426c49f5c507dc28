"""Rows on their way to DuckDB, from Python or from another process.

Arrow loads five times as fast as JSON, but its import costs more than a few rows do. So a few rows, as of one more
session, go as JSON.
"""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

import orjson

from etl.sql import quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

FEW_ROWS = 2000

# nanoarrow's names for the SQL types that it is given as they are. The others go as text, which DuckDB casts.
_ARROW_TYPES = {
    "bigint": "int64", "integer": "int64", "ubigint": "uint64", "double": "float64", "bool": "bool_",
    "boolean": "bool_", "blob": "binary", "varchar": "string", "json": "string",
}  # fmt: skip
# A user's view can have these types, which would not arrive as they are.
_SENT_AS_TEXT = re.compile(r"\b(?:ENUM|BIT|TIME WITH TIME ZONE)\b")


@dataclass(frozen=True)
class Lines:
    """A JSON array on each line, and the SQL types of its values."""

    columns: Mapping[str, str]
    text: str


@dataclass(frozen=True)
class Stream:
    """Rows in Arrow's IPC format. DuckDB can read them any number of times."""

    data: bytes

    @classmethod
    def of(cls, rows: object) -> "Stream":
        """`rows` is any Arrow data."""
        from nanoarrow.ipc import StreamWriter

        file = io.BytesIO()
        with StreamWriter.from_writable(file) as writer:
            writer.write_stream(rows)
        return cls(file.getvalue())

    @classmethod
    def selected(cls, rows: "DuckDBPyRelation") -> "Stream":
        """For a table with the same columns, which casts back what goes as text."""
        odd = [quoted(name) for name, kind, *_ in rows.description if _SENT_AS_TEXT.search(str(kind))]
        as_text = ", ".join(f"{name}::varchar as {name}" for name in odd)
        return cls.of(rows.project(f"* replace ({as_text})") if odd else rows)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from nanoarrow.ipc import InputStream

        return InputStream.from_readable(self.data).__arrow_c_stream__()


def packed(columns: Mapping[str, str], rows: Sequence[Sequence[Any]]) -> Lines | Stream:
    """`columns` gives the SQL types, and there must be at least one row."""
    if len(rows) <= FEW_ROWS:
        return Lines(columns, b"\n".join([orjson.dumps(tuple(row), _plain) for row in rows]).decode())
    import nanoarrow as na

    arrays = [_array(kind.lower(), own) for kind, own in zip(columns.values(), zip(*rows, strict=True), strict=True)]
    schema = na.struct({name: array.schema for name, array in zip(columns, arrays, strict=True)})
    return Stream.of(na.c_array_from_buffers(schema, len(rows), [None], children=arrays))


def _array(kind: str, values: Sequence[Any]) -> Any:
    import nanoarrow as na

    if kind.endswith("[]"):
        items = _array(kind.removesuffix("[]"), list(chain.from_iterable(filter(None, values))))
        is_given = na.c_buffer([value is not None for value in values], na.bool_())
        offsets = na.c_buffer([0, *accumulate(len(value or ()) for value in values)], na.int32())
        return na.c_array_from_buffers(na.list_(items.schema), len(values), [is_given, offsets], children=[items])
    if kind not in _ARROW_TYPES:
        values = [None if value is None else str(value) for value in values]
    return na.c_array(values, getattr(na, _ARROW_TYPES.get(kind, "string"))())


def _plain(value: Any) -> Any:
    """What orjson cannot write. Bytes become text that DuckDB casts back to a blob."""
    return "".join(f"\\x{byte:02x}" for byte in value) if isinstance(value, bytes) else list(value)
