"""The order of queries rests on a quick scan of their text, which DuckDB's parser checks here."""

import json

import duckdb
import pytest

import etl
from etl.derive.queries import load_queries

QUERIES = [query for query in load_queries() if query.kept != "macro"]


def tables(node, own=frozenset()):
    """The relations that a syntax tree reads, less its own CTEs."""
    if type(node) is list:
        for item in node:
            yield from tables(item, own)
    elif type(node) is dict and node.get("type") == "BASE_TABLE":
        yield from {".".join(filter(None, (node["schema_name"], node["table_name"])))} - own
    elif type(node) is dict:
        if node.get("type") == "RECURSIVE_CTE_NODE":
            own |= {node["cte_name"]}
        for cte in node.get("cte_map", {}).get("map", ()):
            yield from tables(cte["value"], own)
            own |= {cte["key"]}
        yield from tables([value for key, value in node.items() if key != "cte_map"], own)


@pytest.mark.parametrize("query", QUERIES, ids=lambda query: query.name)
def test_needs(query):
    [(tree,)] = duckdb.execute("select json_serialize_sql(?)", [query.sql]).fetchall()
    assert set(query.needs) == set(tables(json.loads(tree))) - {"local_facts"}


def test_every_view_can_be_read_from_plain_duckdb(example_db):
    """Views are bound when read, so a mistake in one shows nowhere else."""
    with duckdb.connect(example_db, read_only=True) as plain:
        counts = {query.name: len(plain.execute(f'from "{query.name}"').fetchall()) for query in QUERIES}
    assert counts["sessions"] == etl.status(example_db)["totals"]["sessions"]
