"""Names and values as SQL, so that users' text stays text."""

from collections.abc import Iterable
from datetime import datetime


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | int | float | bool | datetime) -> str:
    match value:
        case str():
            return "'" + value.replace("'", "''") + "'"
        case datetime():
            return f"timestamp '{value.isoformat(' ')}'"
        case float():
            return f"'{value!r}'::double"
        case bool():
            return str(value).lower()
    return f"({value})" if value < 0 else str(value)


def among(column: str, values: Iterable[str]) -> str:
    """The condition `column in (values)`. DuckDB applies constants while it scans a table, but not a subquery."""
    listed = ", ".join(map(literal, sorted(values)))
    return f"{column} in ({listed})" if listed else "false"
