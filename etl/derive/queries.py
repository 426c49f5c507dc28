"""The files of queries/: one relation each, in the order of their needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

import orjson
from duckdb import DuckDBPyConnection

from etl.errors import EtlError
from etl.resources import data_folder

SCRIPT_FOLDERS = ("questions", "report", "resolve", "team")
# Long views that no other query reads. They are bound when read, so their needs and their order do not matter.
LEAF_FOLDERS = ("drift",)
KEPT = re.compile(r"^-- kept: (session|project)\b", re.MULTILINE)
MACRO = re.compile(r"^create (?:or replace )?macro\b", re.MULTILINE)


@dataclass
class Query:
    """`kept` is view, macro, session, project, or whole for a session query that reads a rule that is not local."""

    name: str
    sql: str
    kept: str
    needs: list[str]


def load_queries(con: DuckDBPyConnection) -> list[Query]:
    top = data_folder("queries")
    files = [file for file in sorted(top.rglob("*.sql")) if file.relative_to(top).parts[0] not in SCRIPT_FOLDERS]
    queries = {}
    for file in files:
        sql = file.read_text("utf-8").rstrip().removesuffix(";") + "\n"
        if file.stem in queries:
            raise EtlError(f"{file}: another query is called {file.stem}")
        if MACRO.search(sql):
            queries[file.stem] = Query(file.stem, sql, "macro", [])
            continue
        if file.parent.name in LEAF_FOLDERS:
            queries[file.stem] = Query(file.stem, sql, "view", [])
            continue
        tree = orjson.loads(
            con.execute("select json_serialize_sql(?, skip_null := true, skip_empty := true)", [sql]).fetchall()[0][0]
        )
        if tree.get("error"):
            raise EtlError(f"{file}: {tree.get('error_message')}")
        kept = KEPT.search(sql)
        queries[file.stem] = Query(file.stem, sql, kept[1] if kept else "view", sorted(set(_tables(tree, frozenset()))))
    try:
        order = list(TopologicalSorter({name: query.needs for name, query in queries.items()}).static_order())
    except CycleError as error:
        raise EtlError(f"queries need each other: {' -> '.join(error.args[1])}") from error
    return sorted((queries[name] for name in order if name in queries), key=lambda query: query.kept != "macro")


def _tables(node: Any, own: frozenset[str]) -> Iterator[str]:
    """The relations that a syntax tree reads, less its own CTEs; with the schema where one is written."""
    if type(node) is list:
        for item in node:
            yield from _tables(item, own)
    elif type(node) is dict:
        if node.get("type") == "BASE_TABLE":
            name = ".".join(filter(None, (node.get("schema_name"), node["table_name"])))
            if name not in own:
                yield name
            return
        if node.get("type") == "RECURSIVE_CTE_NODE":
            own |= {node["cte_name"]}
        for cte in node.get("cte_map", {}).get("map", ()):
            yield from _tables(cte["value"], own)
            own |= {cte["key"]}
        for key, value in node.items():
            if key != "cte_map" and type(value) in (list, dict):
                yield from _tables(value, own)
