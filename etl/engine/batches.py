"""Running the session nodes, in batches: on the workers, or beside the store where that is quicker or smaller."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from itertools import islice

from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.engine import layout
from etl.engine.graph import Graph
from etl.engine.resolve import resolve
from etl.engine.sessions import Work, derive_sessions, filled_tables
from etl.packing import Stream
from etl.sql import among, quoted
from etl.store import bulk
from etl.store.writing import sparing_memory
from etl.workers import Workers

# Steps are messages, calls and responses. Every batch plans each rule anew, so few large ones are quickest.
LARGEST_BATCH = 33_000
SMALLEST_SHARED_BATCH = 3000
# Then it is replaced, since its caches and automata grow with all that it has seen.
BATCHES_FOR_A_WORKER = 6

_STEPS = """
select session_id, coalesce(any_value(steps), 0) + 1
from ({}) left join derived.sessions using (session_id) left join archived.session_sources using (session_id)
group by session_id order by min(source_id), session_id
"""
_STALE = "select distinct session_id from archived.stale_sessions"

Progress = Callable[[str, int, int], None]
# A batch's sessions, and for each output the rows themselves, or the name of their table.
Result = tuple[list[str], Mapping[str, Stream | str]]


def refresh_sessions(
    con: DuckDBPyConnection, config: Config, graph: Graph, workers: Workers, cores: int, progress: Progress | None
) -> list[str]:
    """Run the outdated nodes for every session, and all nodes for the stale sessions. Returns the names of those run.

    Each batch is a transaction, so that a killed run keeps what it finished.
    """
    resolve(con, config)
    nodes, outdated = [node for node in graph.nodes if node.scope == "session"], layout.outdated(con)
    changed = [node for node in nodes if node.name in outdated]
    stale = dict(con.execute(_STEPS.format(_STALE)).fetchall())

    def run(work: Work, sessions: Mapping[str, int], replaced: list[str]) -> None:
        done = 0
        with closing(_results(con, graph, work, sessions, workers, cores)) as results:
            for batch, tables in results:
                _store(con, batch, tables, replaced)
                done += len(batch)
                if progress:
                    progress("Deriving", done, len(sessions))

    if changed:
        work = Work.of(graph, changed, config.sections)
        for name in set(filled_tables(con)).intersection(work.outputs):  # A killed run has left them half done.
            con.execute(f'delete from derived."{name}"')
        others = _STEPS.format(f"select session_id from derived.sessions except {_STALE}")
        run(work, dict(con.execute(others).fetchall()), [])
        layout.set_outdated(con, outdated - {node.name for node in changed})
    if stale:
        work = Work.of(graph, nodes, config.sections)
        run(work, stale, [name for name in filled_tables(con) if name in work.outputs])
    workers.stop()
    return [node.name for node in (nodes if stale else changed)]


def _store(
    con: DuckDBPyConnection, sessions: list[str], tables: Mapping[str, Stream | str], replaced: list[str]
) -> None:
    con.begin()
    for name in replaced:
        con.execute(f'delete from derived."{name}" where {among("session_id", sessions)}')
    for name, rows in tables.items():
        with nullcontext(rows) if isinstance(rows, str) else bulk.staged(con, "new_rows", rows) as source:
            con.execute(f'insert into derived."{name}" by name from {source} where session_id is not null')
    con.execute(f"delete from archived.stale_sessions where {among('session_id', sessions)}")
    con.commit()


def _results(
    con: DuckDBPyConnection, graph: Graph, work: Work, steps: Mapping[str, int], workers: Workers, cores: int
) -> Generator[Result, None, None]:
    def inputs(sessions: list[str]) -> Iterator[tuple[str, str]]:
        for name, columns in work.inputs.items():
            table = f'derived."{name}"' if graph.maker[name].is_kept else name
            yield name, f"select {', '.join(map(quoted, columns))} from {table} where {among('session_id', sessions)}"

    ordinary = {session: count for session, count in steps.items() if count <= LARGEST_BATCH}
    here = [[session] for session in steps if session not in ordinary]
    if cores > 1 and sum(ordinary.values()) >= cores * SMALLEST_SHARED_BATCH:
        waiting = _batches(ordinary, cores)
        with sparing_memory(con):
            while some := list(islice(waiting, cores * BATCHES_FOR_A_WORKER)):
                workers.grow(cores)
                tasks = (
                    (work, sessions, {name: Stream.selected(con.sql(rows)) for name, rows in inputs(sessions)})
                    for sessions in some
                )
                yield from workers.start(derive_sessions, tasks)
                workers.stop()
    else:
        here += _batches(ordinary, 1)
    if here:
        workers.stop()
    for sessions in here:
        # Unlike a worker's, this database shares the writer's memory limit, and goes to disk past it.
        con.execute("detach database if exists batch; attach ':memory:' as batch")
        with ExitStack() as stack:
            # Large statements use every core by themselves, and two at once would need twice the memory.
            is_small = sum(steps[session] for session in sessions) < cores * SMALLEST_SHARED_BATCH
            lanes = [stack.enter_context(con.cursor()) for _ in range(cores if is_small else 1)]
            for lane in lanes:
                lane.execute("use batch; set timezone = 'UTC'")
            work.create_inputs(lanes[0])
            for name, rows in inputs(sessions):
                con.execute(f'insert into batch."{name}" {rows}')
            filled = work.run(*lanes)
        yield sessions, {name: f'batch."{name}"' for name in filled}
        con.execute("detach batch")


def _batches(steps: Mapping[str, int], cores: int) -> Iterator[list[str]]:
    """Batches of like size, as many for each core."""
    total, passed = sum(steps.values()), 0
    # Two thirds of the largest size spares memory, but is not worth a second round when one would do.
    rounds = max(1, round(1.5 * total / (LARGEST_BATCH * cores)))
    groups: list[list[str]] = [[] for _ in range(rounds * cores)]
    for session, count in steps.items():
        groups[passed * len(groups) // total].append(session)
        passed += count
    return filter(None, groups)
