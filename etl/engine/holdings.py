"""What a store holds, and what it could not take."""

from duckdb import DuckDBPyConnection

from etl.engine.graph import Graph
from etl.text import counted

_MOST_NAMED = 5
_UNREAD = """
select kind, list((path, detail) order by path) from archived.issues join archived.sources using (source_id)
where kind = 'unreadable_file' or kind = 'unknown_format' and not is_missing
group by kind
"""
_COUNTED = {
    "projects": "select count(distinct project) from derived.sessions",
    "sessions": "select count(*) from derived.sessions",
    "messages": "select count(*) from derived.message_places",
    "actions": "select count(*) from derived.action_places",
    "responses": "select count(*) from derived.responses",
}


def totals(con: DuckDBPyConnection, graph: Graph) -> dict[str, int]:
    """The facts of a predicate with one rule are counted without reading them."""
    facts = (
        f"(select count({'distinct fact_id' if len(tables) > 1 else '*'}) from {graph.derivations(name, 'fact_id')})"
        for name in graph.predicates
        if (tables := graph.maker[name].reads)
    )
    queries = _COUNTED | {"facts": " + ".join(facts) or "0"}
    counts = con.execute("select " + ", ".join(f"({query})" for query in queries.values())).fetchall()[0]
    return dict(zip(queries, counts, strict=True))


def warnings(con: DuckDBPyConnection, graph: Graph) -> list[str]:
    unread = dict(con.execute(_UNREAD).fetchall())
    found = [f"cannot read {file}: {detail}" for file, detail in unread.get("unreadable_file", [])[:_MOST_NAMED]]
    if unknown := unread.get("unknown_format"):
        found.append(
            f"skipped {counted(len(unknown), 'transcript')} in a format that this version cannot read,"
            f" such as {unknown[0][0]}; `ingest_issues` lists each"
        )
    more = len(graph.warnings) - _MOST_NAMED
    return [
        *found,
        *graph.warnings[:_MOST_NAMED],
        *[f"packs hold {counted(more, 'more file')} not in use; see: etl rules check"] * (more > 0),
    ]
