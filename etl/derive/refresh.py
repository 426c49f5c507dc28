"""Bringing everything derived up to date with the archive, for what is stale and no more."""

from collections.abc import Callable, Iterator
from importlib import import_module

import duckdb
from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.derive.change import Change
from etl.derive.plan import BASE, Plan
from etl.derive.queries import Query
from etl.derive.resolve import resolve
from etl.derive.sessions import SessionBatch, derive_sessions
from etl.errors import EtlError
from etl.files import file_stamp
from etl.store.opening import literal
from etl.workers import Workers

# Steps are messages, calls and responses. Every batch plans each rule anew, so few large ones are quickest.
LARGEST_BATCH = 40_000
SMALLEST_SHARED_BATCH = 3000

PREPARING_STEPS = ("etl.ledger.refresh", "etl.drift.refresh")
SETTLING_STEPS = (("etl.knowledge.refresh", "settle"), ("etl.team.refresh", "settle"), ("etl.hooks.refresh", "publish"))

Progress = Callable[[str, int, int], None]


def refresh_sessions(
    con: DuckDBPyConnection, config: Config, plan: Plan, workers: Workers, cores: int, progress: Progress | None = None
) -> None:
    """Each batch is a transaction, so that a killed run keeps what it finished."""
    resolve(con, config)
    stale = con.execute("""
        select session_id, coalesce(any_value(steps), 0) + 1
        from archived.stale_sessions left join derived.sessions using (session_id)
        group by session_id order by any_value(project), session_id
    """).fetchall()
    if not stale:
        return
    total = sum(steps for _, steps in stale)
    shares = cores if total >= cores * SMALLEST_SHARED_BATCH else 1
    count = -(-total // (LARGEST_BATCH * shares)) * shares
    if count > 1 and cores > 1:
        workers.grow(cores)
    # In a new layout no batch has rows to replace, which spares a delete for each table.
    has_rows = con.execute("from archived.settings where name = 'derived_rows'").fetchall() != []

    def batches() -> Iterator[SessionBatch]:
        groups: list[list[str]] = [[] for _ in range(count)]
        passed = 0
        for session, steps in stale:
            groups[passed * count // total].append(session)
            passed += steps
        for sessions in filter(None, groups):
            yield SessionBatch(
                plan, config.sections, sessions, {name: _base_rows(con, plan, name, sessions) for name in BASE}
            )

    done = 0
    for sessions, tables in workers.start(derive_sessions, batches()):
        these = _among(sessions)
        con.begin()
        for name in plan.session_tables if has_rows else ():
            con.execute(f'delete from derived."{name}" where {these}')
        for name, rows in tables.items():
            con.register("new_rows", rows)
            con.execute(f'insert into derived."{name}" from new_rows')
            con.unregister("new_rows")
        con.execute(f"delete from archived.stale_sessions where {these}")
        if not has_rows and not done:
            con.execute("insert into archived.settings values ('derived_rows', 'some')")
        con.commit()
        done += len(sessions)
        if progress:
            progress("Deriving", done, len(stale))


def _among(sessions: list[str]) -> str:
    """A list of constants, unlike a subquery, is applied while a table is scanned."""
    return f"session_id in ({', '.join(map(literal, sessions))})"


def _base_rows(con: DuckDBPyConnection, plan: Plan, name: str, sessions: list[str]) -> object:
    columns = ", ".join(f'"{column}"' for column in plan.relations[name].columns)
    source = "local_sessions" if name == "sessions" else name
    return con.sql(f"select {columns} from {source} where {_among(sessions)}").to_arrow_table()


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
    for query in plan.kept("project") if change.projects or change.is_rebuild else ():
        if is_all:
            _replace(con, query, query.sql, "true")
        else:
            _replace(con, query, _narrowed(con, query), "project is null or project in (from changed_projects)")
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
