"""The store's derived tables and views, and keeping them in step with the packs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb
import orjson
from duckdb import DuckDBPyConnection

from etl.engine.graph import Graph, Node, NodeError
from etl.resources import script
from etl.sql import quoted
from etl.store.migrations import set_setting, setting

_REPETITIVE = ("session_id", "project", "rule", "kind", "type", "status", "tool", "program", "operation", "thread")


def stored_graph(con: DuckDBPyConnection) -> Graph:
    """The graph by which the store was derived."""
    text = setting(con, "graph")
    return Graph.from_json(text) if text else Graph()


def stored_folders(con: DuckDBPyConnection) -> list[Path]:
    return [Path(name) for name in _listed(con, "rule_folders")]


def outdated(con: DuckDBPyConnection) -> set[str]:
    """The nodes that have not yet run since their version changed."""
    return set(_listed(con, "outdated"))


def set_outdated(con: DuckDBPyConnection, names: set[str]) -> None:
    _set_list(con, "outdated", sorted(names))


def retry_failed(con: DuckDBPyConnection) -> None:
    """Have the faulty parts of packs tried again. This also drops their stored errors, which may quote data."""
    if stored_graph(con).faults:
        set_setting(con, "fingerprint", "")


def _listed(con: DuckDBPyConnection, name: str) -> list[str]:
    return list(orjson.loads(setting(con, name) or "[]"))


def _set_list(con: DuckDBPyConnection, name: str, items: Sequence[str]) -> None:
    set_setting(con, name, orjson.dumps(items).decode())


def lay_out(con: DuckDBPyConnection, graph: Graph, folders: Sequence[Path], marks: Mapping[str, str]) -> None:
    """Create the nodes that differ from the stored graph, with empty tables. Without a fingerprint, create all."""
    old = stored_graph(con)
    con.begin()
    if setting(con, "fingerprint") is None or old.basis != graph.basis:
        old = Graph()
        create_archive(con)
        con.execute(
            "insert into archived.stale_sessions select distinct session_id, false from archived.session_sources"
        )
        con.execute("insert into archived.stale_projects values (null)")
    versions = {(node.name, node.version) for node in old.nodes} & {(node.name, node.version) for node in graph.nodes}
    for node in old.nodes:
        for name in node.makes if node.is_kept and (node.name, node.version) not in versions else ():
            con.execute(f'drop table derived."{name}"')
    # Only what an earlier graph made is dropped: people may keep views of their own beside it.
    views = [name for name, node in graph.maker.items() if node.kind != "rule"]
    for name in set(_listed(con, "views")).difference(views):
        con.execute(f'drop view if exists main."{name}"')
    changed = [node for node in graph.nodes if (node.name, node.version) not in versions]
    for node in changed:
        try:
            create(con, node)
        except duckdb.CatalogException as error:
            raise NodeError(
                f'the store has a table of its own called "{node.name}"; rename one', node.origins
            ) from error
    set_outdated(con, outdated(con) | {node.name for node in changed if node.scope not in ("view", "archive")})
    _set_list(con, "views", views)
    _set_list(con, "rule_folders", list(map(str, folders)))
    for name, value in {"graph": graph.to_json(), **marks}.items():
        set_setting(con, name, value)
    con.commit()


def create_archive(con: DuckDBPyConnection) -> None:
    """The schema `derived`, with only the tables that say which of the archive's rows count."""
    con.execute("drop schema if exists derived cascade; create schema derived")
    con.execute(script("resolve/tables"))


def create(con: DuckDBPyConnection, node: Node) -> None:
    """A node's empty tables, and its views. A rule has none: its predicate's view reads its table."""
    for name, columns in node.makes.items() if node.kind != "step" else ():
        sql = node.sql
        if node.is_kept:
            # By default DuckDB builds a dictionary for each text column, which for ids is twice as slow as zstd.
            parts = [
                f"{quoted(column)} {kind}"
                + " using compression zstd" * (kind.lower() == "varchar" and column not in _REPETITIVE)
                for column, kind in columns.items()
            ]
            con.execute(f'create table derived."{name}" ({", ".join(parts)})')
            sql = f'from derived."{name}"'
        for table in node.reads if node.kind == "predicate" else ():
            sql = sql.replace(f'from "{table}"', f'from derived."{table}"')
        if node.kind != "rule":
            # Binding a view binds every view below it again, so that is deferred until somebody reads it.
            deferred = "with (defer_binding) " * (node.kind == "query")
            con.execute(f'create or replace view main."{name}" {deferred}as {sql}')
