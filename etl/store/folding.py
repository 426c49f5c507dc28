"""Comparing text in SQL whatever its case, width and Unicode form."""

from duckdb import DuckDBPyConnection
from duckdb.sqltypes import VARCHAR

from etl.text import folded


def add_folding(con: DuckDBPyConnection) -> None:
    """Give the connection `folded(text)`. DuckDB knows only NFC, so what is not ASCII goes through Python."""
    # With side effects, it is not called anew for each condition on its result.
    con.create_function("folded_in_python", folded, [VARCHAR], VARCHAR, side_effects=True)
    con.execute("""
        create temp macro folded(text) as
        case when strlen(text) = length(text) then lower(text) else folded_in_python(text) end
    """)
