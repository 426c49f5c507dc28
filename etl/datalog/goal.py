"""Answering a query on a connection, which may be read-only: its clauses go to temporary tables."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import duckdb

from etl.datalog import syntax
from etl.datalog.catalog import described
from etl.datalog.check import GOAL, check, goal_clause
from etl.datalog.compile import Compiler
from etl.datalog.evaluate import LimitError, Limits, evaluate, guarded
from etl.datalog.parse import parse_query
from etl.datalog.plan import Scan, Signature, Stratum, relations_read
from etl.declarations import Declaration
from etl.errors import EtlError
from etl.sql import literal, quoted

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


def solve(
    con: duckdb.DuckDBPyConnection,
    datalog: str,
    min_confidence: float = 0.0,
    limits: Limits | None = None,
    name: str = "query",
    declarations: Mapping[str, Declaration] | None = None,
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
            known[relation], rows_sql = described(con, relation, quoted(relation), (declarations or {}).get(relation))
            is_filtered = min_confidence > 0 and known[relation].columns.get("confidence") == "float"
            sure = f"(from {rows_sql} where confidence >= {literal(float(min_confidence))})"
            tables[relation] = sure if is_filtered else rows_sql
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


def _needed(strata: list[Stratum]) -> list[Stratum]:
    """The strata that the goal depends on, ending with its own."""
    wanted, kept = {GOAL}, []
    for stratum in reversed(strata):
        if wanted & stratum.plans.keys():
            kept.append(stratum)
            wanted.update(*(relations_read(plan.steps) for plans in stratum.plans.values() for plan in plans))
    return kept[::-1]
