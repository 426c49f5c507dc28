"""What a model's answers have cost."""

from datetime import timedelta
from typing import Any

from duckdb import DuckDBPyConnection

from etl.periods import now
from etl.store.reading import ask


def spending(con: DuckDBPyConnection) -> dict[str, Any]:
    """The answers that are stored, and what was spent in all and in the last 24 hours."""
    return ask(con, "distill/spending", day_start=now() - timedelta(days=1))[0]
