"""Bringing what is derived per project, or over all history, up to date: for what is stale and no more."""

from importlib import import_module

import duckdb
from duckdb import DuckDBPyConnection

from etl.derive.change import Change
from etl.derive.plan import Plan
from etl.derive.queries import Query
from etl.errors import EtlError
from etl.files import file_stamp

PREPARING_STEPS = ("etl.ledger.refresh", "etl.drift.refresh")
SETTLING_STEPS = (("etl.knowledge.refresh", "settle"), ("etl.team.refresh", "settle"), ("etl.hooks.refresh", "publish"))


def import_steps() -> None:
    """For a process that would otherwise wait: what is imported now is not imported while every other core is idle."""
    for module in (*PREPARING_STEPS, *dict(SETTLING_STEPS)):
        import_module(module)


def refresh_projects(change: Change, plan: Plan) -> None:
    """The rest, in the caller's transaction: rules that are not local, project tables, and the steps around them."""
    con = change.con
    stale = [project for (project,) in con.execute("select distinct project from archived.stale_projects").fetchall()]
    for project in stale:
        change.touch(project)
    for path, project, stamp in con.execute("from archived.watched_files").fetchall():
        if file_stamp(path) != stamp:
            change.touch(project)
            change.watch(path, project)
    if stale:
        plan.program.run_whole(con)
        for query in plan.kept("whole"):
            _replace(con, query, query.sql, "true")
            change.touch_all()

    _list_projects(change)
    for module in PREPARING_STEPS:
        import_module(module).prepare(change)
    is_all = _list_projects(change)
    if change.projects or change.is_rebuild:
        _refresh_tables(con, plan, is_all)
        if import_module("etl.knowledge.sealed").restore(change):
            _refresh_tables(con, plan, is_all)
    for module, function in SETTLING_STEPS:
        getattr(import_module(module), function)(change)

    con.execute("delete from archived.stale_projects")
    if change.watched:
        columns = list(map(list, zip(*((*key, stamp) for key, stamp in change.watched.items()), strict=True)))
        con.execute(
            "create or replace temp table watched as select unnest(?) path, unnest(?::text[]) project, unnest(?) stamp",
            columns,
        )
        con.execute("""
            delete from archived.watched_files as old using watched as new
            where old.path = new.path and old.project is not distinct from new.project;
            insert into archived.watched_files from watched
        """)


def _refresh_tables(con: DuckDBPyConnection, plan: Plan, is_all: bool) -> None:
    for query in plan.kept("project"):
        if is_all:
            _replace(con, query, query.sql, "true")
        else:
            _replace(con, query, _narrowed(con, query), "project is null or project in (from changed_projects)")


def _list_projects(change: Change) -> bool:
    """Fill `changed_projects`, and say whether that is all of them."""
    known = {project for (project,) in change.con.execute("select distinct project from sessions").fetchall()}
    if change.is_rebuild:
        change.projects |= known
    change.con.execute(
        "create or replace temp table changed_projects as select unnest(?::text[]) as project",
        [sorted(change.projects)],
    )
    return change.is_rebuild


def _narrowed(con: DuckDBPyConnection, query: Query) -> str:
    """The query, with each relation that it names standing for the changed projects' part of it."""
    parts = []
    for name in query.needs:
        if "." in name:
            continue
        columns = con.sql(f'from main."{name}"').columns
        if "project" in columns:
            wanted = "project is null or project in (from changed_projects)"
        elif "session_id" in columns:
            wanted = "session_id in (select session_id from main.sessions semi join changed_projects using (project))"
        else:
            continue
        parts.append(f'"{name}" as not materialized (from main."{name}" where {wanted})')
    return f"with {', '.join(parts)} from ({query.sql})" if parts else query.sql


def _replace(con: DuckDBPyConnection, query: Query, sql: str, rows: str) -> None:
    try:
        con.execute(f'delete from derived."{query.name}" where {rows}')
        con.execute(f'insert into derived."{query.name}" from ({sql}) where {rows}')
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise EtlError(f"queries/**/{query.name}.sql: {error}") from error
