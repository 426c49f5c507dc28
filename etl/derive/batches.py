"""Deriving the stale sessions, in batches: on the workers, or beside the store where that is quicker or smaller."""

from collections.abc import Callable, Iterator, Mapping

from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.derive.plan import BASE, Plan
from etl.derive.refresh import import_steps
from etl.derive.resolve import resolve
from etl.derive.sessions import SessionBatch, create_base, derive, derive_sessions
from etl.store.migrations import set_setting, setting
from etl.store.opening import literal
from etl.store.writing import sparing_memory
from etl.workers import Workers

# Steps are messages, calls and responses. Every batch plans each rule anew, so few large ones are quickest.
LARGEST_BATCH = 32_000
SMALLEST_SHARED_BATCH = 3000

Progress = Callable[[str, int, int], None]


def refresh_sessions(
    con: DuckDBPyConnection, config: Config, plan: Plan, workers: Workers, cores: int, progress: Progress | None = None
) -> None:
    """Each batch is a transaction, so that a killed run keeps what it finished."""
    resolve(con, config)
    stale = dict(
        con.execute("""
            select session_id, coalesce(any_value(steps), 0) + 1
            from (select distinct session_id from archived.stale_sessions)
            left join derived.sessions using (session_id)
            left join archived.session_sources using (session_id)
            group by session_id order by min(source_id), session_id
        """).fetchall()
    )
    # In a new layout no batch has rows to replace, which spares a delete for each table.
    has_rows = setting(con, "derived_rows") is not None
    done = 0

    def store(sessions: list[str], tables: Mapping[str, object]) -> None:
        """Each table is Arrow, or the name of one."""
        nonlocal done
        con.begin()
        for name in plan.session_tables if has_rows else ():
            con.execute(f'delete from derived."{name}" where {_among(sessions)}')
        for name, rows in tables.items():
            if not isinstance(rows, str):
                con.register("new_rows", rows)
            con.execute(f'insert into derived."{name}" from {rows if isinstance(rows, str) else "new_rows"}')
        con.execute("drop view if exists temp.new_rows")
        con.execute(f"delete from archived.stale_sessions where {_among(sessions)}")
        if not has_rows and not done:
            set_setting(con, "derived_rows", "some")
        con.commit()
        done += len(sessions)
        if progress:
            progress("Deriving", done, len(stale))

    ordinary = {session: steps for session, steps in stale.items() if steps <= LARGEST_BATCH}
    here = [[session] for session in stale if session not in ordinary]
    if cores > 1 and sum(ordinary.values()) >= cores * SMALLEST_SHARED_BATCH:
        workers.grow(cores)
        batches = (
            SessionBatch(plan, config.sections, sessions, {
                name: con.sql(_base_rows(plan, name, sessions)).to_arrow_table() for name in BASE
            })
            for sessions in _batches(ordinary, cores)
        )  # fmt: skip
        with sparing_memory(con):
            results = workers.start(derive_sessions, batches)
            import_steps()
            for result in results:
                store(*result)
    else:
        here += _batches(ordinary, 1)
    workers.stop()
    for sessions in here:
        con.execute("attach ':memory:' as batch")
        store(sessions, {name: f'batch."{name}"' for name in _derive_here(con, config, plan, sessions)})
        con.execute("detach batch")


def _batches(steps: Mapping[str, int], cores: int) -> Iterator[list[str]]:
    """Batches of like size, as many for each core."""
    total, passed = sum(steps.values()), 0
    groups: list[list[str]] = [[] for _ in range(-(-total // (LARGEST_BATCH * cores)) * cores)]
    for session, count in steps.items():
        groups[passed * len(groups) // total].append(session)
        passed += count
    return filter(None, groups)


def _derive_here(con: DuckDBPyConnection, config: Config, plan: Plan, sessions: list[str]) -> list[str]:
    """Unlike a worker's, this database shares the writer's memory limit, and goes to disk past it."""
    with con.cursor() as inner:
        inner.execute("use batch; set timezone = 'UTC'")
        create_base(inner, plan)
        for name in BASE:
            con.execute(f'insert into batch."{name}" {_base_rows(plan, name, sessions)}')
        return derive(inner, plan, config.sections)


def _among(sessions: list[str]) -> str:
    """A list of constants, unlike a subquery, is applied while a table is scanned."""
    return f"session_id in ({', '.join(map(literal, sessions))})"


def _base_rows(plan: Plan, name: str, sessions: list[str]) -> str:
    columns = ", ".join(f'"{column}"' for column in plan.relations[name].columns)
    return f"select {columns} from {'local_sessions' if name == 'sessions' else name} where {_among(sessions)}"
