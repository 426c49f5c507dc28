"""What a store holds."""

from duckdb import DuckDBPyConnection

COUNTED = {
    "projects": "select count(distinct project) from sessions",
    "sessions": "select count(*) from sessions",
    "messages": "select count(*) from derived.message_places",
    "actions": "select count(*) from derived.action_places",
    "responses": "select count(*) from responses",
    "facts": "select count(*) from facts",
}


def totals(con: DuckDBPyConnection) -> dict[str, int]:
    counts = con.execute("select " + ", ".join(f"({query})" for query in COUNTED.values())).fetchall()[0]
    return dict(zip(COUNTED, counts, strict=True))


def warnings(con: DuckDBPyConnection) -> list[str]:
    return []
