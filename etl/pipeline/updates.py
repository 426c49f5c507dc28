"""Writing to the store: load, derive, and publish the side files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection, TransactionException

from etl.config import SECTIONS, Config, load_config
from etl.derive.batches import Progress, refresh_sessions
from etl.derive.change import Change
from etl.derive.fingerprint import fingerprint
from etl.derive.plan import Plan, current_plan, rule_faults, stored_rule_folders
from etl.derive.refresh import refresh_projects
from etl.errors import EtlError
from etl.pipeline.runs import RunSummary, rule_folders
from etl.read.sources import Source, size_of
from etl.rulebook.program import RuleError
from etl.store import loading, manifest, scrubbing
from etl.store.migrations import migrate
from etl.store.opening import in_memory
from etl.store.paths import PathLike, StorePaths, locate
from etl.store.status import totals, warnings
from etl.store.writing import locked, rewrite, writing
from etl.workers import Workers, core_count

TASK_BYTES = 28 << 20
COMMIT_BYTES = 250 << 20

Job = tuple[str, str, Source]


@dataclass
class OpenStore:
    """`contents` is the manifest that was published when it closed."""

    change: Change
    folders: list[Path]
    contents: dict[str, Any] = field(default_factory=dict)


@contextmanager
def _opened(paths: StorePaths, config: Config, folders: list[Path] | None) -> Iterator[OpenStore]:
    """Without `folders`, the rules are those of the last run."""
    with locked(paths):
        with writing(paths) as con:
            if folders is None:
                folders = rule_folders(config, filter(Path.is_dir, stored_rule_folders(con)))
            scrubbing.scrub(con)
            store = OpenStore(Change(con, config, paths), folders)
            yield store
            store.contents = {
                "settings": fingerprint(config, folders, SECTIONS),
                "files": dict(con.execute("select path, stamp from archived.sources where not is_missing").fetchall()),
                "watched": dict(con.execute("select path, stamp from archived.watched_files").fetchall()),
                "totals": totals(con),
                "warnings": warnings(con),
                "rule_faults": rule_faults(con),
            }
            has_remains = scrubbing.has_remains(con)
        if has_remains:
            rewrite(paths)
            with writing(paths) as con:
                scrubbing.clear_remains(con)
        manifest.publish(paths, store.contents)
        for action in store.change.afterwards:
            action()


def _derive(change: Change, plan: Plan, pool: Workers, cores: int, progress: Progress | None = None) -> None:
    refresh_sessions(change.con, change.config, plan, pool, cores, progress)
    change.con.begin()
    refresh_projects(change, plan)
    change.con.commit()


def _under_usable_rules(store: OpenStore, work: Callable[[Plan], None] = lambda _: None) -> None:
    """Lay out the plan and do the work, again without each user's rule that fails.

    Rules that derive one predicate fail together. They all go, and come back one at a time.
    """
    con, config = store.change.con, store.change.config
    failed: dict[str, str] | None = None
    waiting: list[str] = []
    on_trial = None
    while True:
        try:
            plan = current_plan(con, config, store.folders, failed)
            failed = plan.failed
            work(plan)
        except RuleError as error:
            if not error.suspects:
                raise
            with suppress(TransactionException):
                con.rollback()
            con.execute("detach database if exists batch")
            blamed = [on_trial] if on_trial and on_trial in error.suspects else list(error.suspects)
            failed = (failed or {}) | dict.fromkeys(blamed, str(error))
            waiting += blamed if len(blamed) > 1 else []
        else:
            if not waiting:
                return
            on_trial = waiting.pop(0)
            del failed[on_trial]


def _derive_usable(
    store: OpenStore, change: Change, pool: Workers, cores: int, progress: Progress | None = None
) -> None:
    pools = iter([pool])

    def derive(plan: Plan) -> None:
        # After a failure, the answers of other workers may still be on their way.
        with next(pools, Workers(0)) as workers:
            _derive(change, plan, workers, cores, progress)

    _under_usable_rules(store, derive)


def store_new(
    paths: StorePaths,
    config: Config,
    folders: list[Path] | None,
    found: Mapping[str, str],
    roots: Sequence[Path],
    pool: Workers,
    cores: int,
    summary: RunSummary,
    progress: Progress | None,
) -> dict[str, Any]:
    """Read the files that have changed, and derive. Counts into `summary`, and returns the new manifest."""
    from etl.read.files import read_sources

    with _opened(paths, config, folders) as store:
        con = store.change.con
        jobs = loading.plan_reading(con, found)
        batches = pool.start(read_sources, _tasks(jobs, cores))
        _under_usable_rules(store)
        expected, committed = sum(_bytes_left(job) for job in jobs), 0
        con.begin()
        for batch in batches:
            loading.load(con, batch)
            summary.bytes_read += batch.size
            summary.issues += len(batch.tables.get("issues", ()))
            if summary.bytes_read - committed > COMMIT_BYTES:
                con.commit()
                con.begin()
                committed = summary.bytes_read
            if progress:
                progress("Reading", min(summary.bytes_read, expected), expected)
        known = [path for (path,) in con.execute("select path from archived.sources where not is_missing").fetchall()]
        loading.mark_missing(con, manifest.vanished(known, found, roots))
        con.commit()
        summary.files_read = len(jobs)
        _derive_usable(store, store.change, pool, cores, progress)
    return store.contents


def _bytes_left(job: Job) -> int:
    return abs(size_of(job[1]) - job[2].position)


def _tasks(jobs: list[Job], cores: int) -> Iterator[list[Job]]:
    """Large ones are stored faster; they shrink towards the end, so that the workers finish together."""
    task: list[Job] = []
    size, left = 0, sum(map(_bytes_left, jobs))
    for job in jobs:
        task.append(job)
        size += _bytes_left(job) + 10_000
        if size >= min(TASK_BYTES, max(left // (2 * cores), TASK_BYTES // 5)):
            yield task
            task, size, left = [], 0, left - size
    if task:
        yield task


@contextmanager
def updating(db: PathLike | None = None) -> Iterator[Change]:
    """Change the store by hand, in one transaction. What follows from the change is derived when the block ends.

    Sessions added to archived.stale_sessions are derived anew, as are the projects that were touched.
    """
    with _opened(locate(db), load_config(), None) as store, Workers(0) as pool:
        change, con = store.change, store.change.con
        _under_usable_rules(store)
        if con.execute(
            "select 1 from archived.stale_sessions union all select 1 from archived.stale_projects"
        ).fetchall():
            earlier = Change(con, change.config, change.paths, afterwards=change.afterwards)
            _derive_usable(store, earlier, pool, core_count())
        con.begin()
        yield change
        stale = [None] if change.is_rebuild else sorted(change.projects)
        con.execute("insert into archived.stale_projects select unnest(?::text[])", [stale])
        con.commit()
        _derive_usable(store, change, pool, core_count())


def rehearse(records: Iterable[dict[str, Any]], rules: Iterable[PathLike] = ()) -> DuckDBPyConnection:
    """A store in memory that holds these transcript records, with everything derived."""
    from etl.read.files import read_records

    con, config = in_memory(), load_config()
    migrate(con, "the rehearsal")
    plan = current_plan(con, config, rule_folders(Config(config.path), map(Path, rules)))
    if plan.faults:
        raise EtlError("\n".join(plan.faults))
    loading.load(con, read_records(records, "rehearsal"))
    with Workers(0) as pool:
        _derive(Change(con, config, None), plan, pool, 1)
    return con
