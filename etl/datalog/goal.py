"""Answering a query on a connection, which may be read-only: its clauses go to temporary tables."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import duckdb

from etl.datalog import syntax
from etl.datalog.check import GOAL, check, goal_clause
from etl.datalog.compile import Compiler
from etl.datalog.evaluate import LimitError, Limits, evaluate, guarded
from etl.datalog.parse import parse_query
from etl.datalog.plan import PROVENANCE, Scan, Signature, Stratum, relations_read
from etl.datalog.select import literal, quoted
from etl.declarations import FACT_COLUMNS, SQL_TYPES, builtin_declarations
from etl.errors import EtlError
from etl.store.paths import PathLike
from etl.store.reading import connect

MEMORY, SPILL = "2GB", "2GB"
MOST_THREADS = 8  # Each needs its share of the memory.

_TYPES = {
    **dict.fromkeys(
        ("tinyint", "smallint", "integer", "bigint", "hugeint", "utinyint", "usmallint", "uinteger"), "int"
    ),
    **dict.fromkeys(("float", "double", "decimal"), "float"),
    **dict.fromkeys(("timestamp", "timestamp with time zone", "date"), "time"),
    **dict.fromkeys(("varchar", "enum", "uuid", "ubigint"), "text"),
    "boolean": "bool",
    "varchar[]": "texts",
}
_VISIBLE = """
    select {name} from {catalogue}()
    where not internal and (database_name = 'temp' or (database_name = current_database() and schema_name = 'main'))
"""


@dataclass(frozen=True)
class Answer:
    """The goal's variables and their values. A goal without variables has one empty row if it holds."""

    columns: list[str]
    rows: list[tuple[Any, ...]]

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def ask_store(db: PathLike | None, datalog: str, min_confidence: float, limits: Limits | None) -> Answer:
    """Left alone, DuckDB would give a cross product most of the memory, and then most of the disk."""
    with connect(db) as con:
        con.execute(f"set memory_limit = '{MEMORY}'; set max_temp_directory_size = '{SPILL}'")
        con.execute(f"set threads = {min(MOST_THREADS, os.cpu_count() or 1)}")
        return solve(con, datalog, min_confidence, limits)


def solve(
    con: duckdb.DuckDBPyConnection,
    datalog: str,
    min_confidence: float = 0.0,
    limits: Limits | None = None,
    name: str = "query",
) -> Answer:
    """Answer a query over the tables and views of a connection. `name` stands for the text's file in errors."""
    if not 0 <= min_confidence <= 1:
        raise EtlError(f"the least confidence must be between 0 and 1, not {min_confidence}")
    limits = limits or Limits()
    source = syntax.Source(name, datalog)
    clauses, body = parse_query(source)
    goal = goal_clause(body, source)
    own = {clause.head.name for clause in clauses}
    used = {atom.name for clause in (*clauses, goal) for atom, _ in syntax.atoms(clause.body)}
    known, tables = {}, {}
    # Only the relations in use are described, since that binds their views. The others serve for suggestions.
    for relation in sorted(_relations(con) - own):
        known[relation] = Signature(relation, {})
        if relation in used:
            known[relation], tables[relation] = _described(con, relation, min_confidence)
    *strata, last = _needed(check([*clauses, goal], known))
    prefix = f"_datalog_{uuid4().hex[:8]}"
    derived = {predicate: f"{prefix}_{index}" for index, predicate in enumerate(sorted(own))}

    def table(scan: Scan) -> str:
        return derived.get(scan.signature.name) or tables[scan.signature.name]

    def keep(predicate: str, select: str) -> str:
        return f"create temp table {derived[predicate]} as {select}"

    compiler = Compiler(table, is_tracing=False, prefix=prefix)
    stages = [compiler.stage(stratum) for stratum in strata]
    select = compiler.stage(last).results[GOAL]
    try:
        with guarded(con, "the query", limits.seconds):
            for stage in stages:
                evaluate(con, stage, keep, limits)
            rows = _fetched(con, select, f"{prefix}_answer", limits)
    finally:
        made = {*derived.values(), f"{prefix}_answer", *(work for stage in stages for work in stage.work_tables)}
        # In a caller's transaction that has failed, the rollback drops them.
        with suppress(duckdb.Error):
            con.execute("; ".join(f"drop table if exists {work}" for work in made))
    columns = [term.name for term in goal.head.args if isinstance(term, syntax.Var)]
    return Answer(columns, rows if columns else [()] * len(rows))


def _fetched(con: duckdb.DuckDBPyConnection, select: str, table: str, limits: Limits) -> list[tuple[Any, ...]]:
    made = con.execute(f"create temp table {table} as {select} limit {limits.rows + 1}").fetchone()
    if made and made[0] > limits.rows:
        raise LimitError(
            f"the answer has more than the limit of {limits.rows:,} rows; "
            "narrow the goal, or count them with N = count { ... }"
        )
    return con.execute(f"select * from {table} order by all").fetchall()


def _relations(con: duckdb.DuckDBPyConnection) -> set[str]:
    tables = _VISIBLE.format(name="table_name", catalogue="duckdb_tables")
    views = _VISIBLE.format(name="view_name", catalogue="duckdb_views")
    return {name for (name,) in con.execute(f"{tables} union all {views}").fetchall()}


def _described(con: duckdb.DuckDBPyConnection, name: str, min_confidence: float) -> tuple[Signature, str]:
    """A relation's signature, and a select that gives each column one of Datalog's types."""
    declared = builtin_declarations()[name].columns if name in builtin_declarations() else {}
    types, columns = {}, []
    for column, sql_type, *_ in con.execute(f"describe {quoted(name)}").fetchall():
        plain = "json" if sql_type.endswith(")[]") else sql_type.partition("(")[0].lower()
        types[column] = kind = declared.get(column) or _TYPES.get(plain, "json")
        value = f"to_json({quoted(column)})" if kind == "json" else f"{quoted(column)}::{SQL_TYPES[kind]}"
        columns.append(f"{value if sql_type.lower() != SQL_TYPES[kind] else quoted(column)} as {quoted(column)}")
    is_filtered = min_confidence > 0 and types.get("confidence") == "float"
    condition = f" where confidence >= {literal(float(min_confidence))}" if is_filtered else ""
    is_predicate = name != "facts" and types.keys() >= {"fact_id", *PROVENANCE}
    args = declared or {column: kind for column, kind in types.items() if not (is_predicate and column in FACT_COLUMNS)}
    extras = {column: kind for column, kind in types.items() if column not in args}
    return Signature(name, args, extras), f"(select {', '.join(columns)} from {quoted(name)}{condition})"


def _needed(strata: list[Stratum]) -> list[Stratum]:
    """The strata that the goal depends on, ending with its own."""
    wanted, kept = {GOAL}, []
    for stratum in reversed(strata):
        if wanted & stratum.plans.keys():
            kept.append(stratum)
            wanted.update(*(relations_read(plan.steps) for plans in stratum.plans.values() for plan in plans))
    return kept[::-1]
