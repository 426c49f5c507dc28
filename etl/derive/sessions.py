"""The session stage: parsers, rules and queries over a batch of whole sessions, in a database of their own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from etl.declarations import Declaration
from etl.derive.plan import BASE, Plan, table_columns
from etl.errors import EtlError
from etl.store.opening import in_memory

PARSERS = ("shell", "output", "git", "beads", "work", "prose", "plans")
ROWS_AT_ONCE = 50_000
ARROW_TYPES = {
    "texts": pa.list_(pa.string()),
    "int": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "time": pa.timestamp("us"),
}


@dataclass
class SessionBatch:
    plan: Plan
    settings: Mapping[str, Any]
    sessions: list[str]
    tables: dict[str, pa.Table]


def derive_sessions(batch: SessionBatch) -> Iterator[tuple[list[str], dict[str, pa.Table]]]:
    """A worker's task. Yields the batch's sessions with the rows of every session table that has any."""
    with in_memory(threads="1", temp_directory="") as con:
        create_base(con, batch.plan)
        while batch.tables:
            _insert(con, *batch.tables.popitem())
        derived = {name: con.sql(f'from "{name}"').to_arrow_table() for name in derive(con, batch.plan, batch.settings)}
    pa.default_memory_pool().release_unused()
    yield batch.sessions, derived


def create_base(con: DuckDBPyConnection, plan: Plan) -> None:
    for name in (*BASE, *plan.parsed):
        con.execute(f'create table "{name}" ({table_columns(plan.relations[name])})')


def derive(con: DuckDBPyConnection, plan: Plan, settings: Mapping[str, Any]) -> list[str]:
    """Make every session table beside the filled base tables, and name those that have rows."""
    for query in plan.kept("macro"):
        con.execute(query.sql)
    for parser in PARSERS:
        for name, rows in import_module(f"etl.parse.{parser}").parse(con, settings).items():
            while rows:
                _insert(con, name, _arrow(plan.relations[name], rows[:ROWS_AT_ONCE]))
                del rows[:ROWS_AT_ONCE]

    ready = {*BASE, *plan.parsed}
    _run_queries(con, plan, ready)
    plan.program.run_session(con)
    ready.update(plan.program.session_predicates)
    _run_queries(con, plan, ready)
    filled = "select table_name from duckdb_tables() where database_name = current_database() and estimated_size > 0"
    return [name for (name,) in con.execute(filled).fetchall() if name in plan.session_tables]


def warm_up() -> None:
    """Load the parsers, in a worker that would otherwise wait."""
    for parser in PARSERS:
        getattr(import_module(f"etl.parse.{parser}"), "warm_up", lambda: None)()


def _run_queries(con: DuckDBPyConnection, plan: Plan, ready: set[str]) -> None:
    """Make the session queries, and the views on the way to them, whose needs are ready."""
    wanted = {query.name for query in plan.kept("session")}
    for query in reversed(plan.queries):
        if query.name in wanted and query.name not in BASE:
            wanted.update(query.needs)
    for query in plan.queries:
        if query.name in wanted and query.name not in ready and ready.issuperset(query.needs):
            try:
                con.execute(f'create {"view" if query.kept == "view" else "table"} "{query.name}" as {query.sql}')
            except duckdb.Error as error:
                raise EtlError(f"queries/**/{query.name}.sql: {error}") from error
            ready.add(query.name)


def _arrow(relation: Declaration, rows: list[tuple[Any, ...]]) -> pa.Table:
    columns = zip(relation.columns.items(), zip(*rows, strict=True), strict=True)
    return pa.table({name: pa.array(values, ARROW_TYPES.get(kind, pa.string())) for (name, kind), values in columns})


def _insert(con: DuckDBPyConnection, name: str, rows: pa.Table) -> None:
    con.register("new_rows", rows)
    con.execute(f'insert into "{name}" by name from new_rows')
    con.unregister("new_rows")
