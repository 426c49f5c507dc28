"""Writing to the store: load, derive, and publish the side files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection, TransactionException

from etl.config import Config, load_config
from etl.engine.batches import Progress, refresh_sessions
from etl.engine.change import Change
from etl.engine.graph import Graph, NodeError
from etl.engine.holdings import totals, warnings
from etl.engine.layout import lay_out, outdated, stored_folders, stored_graph
from etl.engine.packs import builtin_fingerprint, digest, fingerprint, pack_files, pack_folders
from etl.engine.projects import refresh_projects
from etl.errors import EtlError
from etl.read.files import read_records, read_sources
from etl.read.sources import Source, size_of
from etl.store import loading, manifest, scrubbing
from etl.store.migrations import migrate, setting
from etl.store.opening import in_memory
from etl.store.paths import PathLike, StorePaths, locate
from etl.store.runlog import RunSummary
from etl.store.writing import locked, rewrite, writing
from etl.workers import Workers, core_count

TASK_BYTES = 28 << 20
COMMIT_BYTES = 250 << 20

Job = tuple[str, str, Source]


@dataclass
class OpenStore:
    """A store held for writing. `ran` names the nodes that had to run. `contents` is the manifest, once it closes."""

    change: Change
    folders: list[Path]
    save_progress: Callable[[], None] = lambda: None
    ran: list[str] = field(default_factory=list)
    contents: dict[str, Any] = field(default_factory=dict)

    def take_up_packs(self, failed: Mapping[str, str] | None = None) -> None:
        """Bring the layout in step with the packs, less the `failed` parts. These stay out until the packs change."""
        con, config = self.change.con, self.change.config
        mark = fingerprint(config, self.folders)
        if not failed and setting(con, "fingerprint") == mark:
            if not self.change.graph.nodes:
                self.change.graph = stored_graph(con)
            return
        self.change.graph = _graph(config, self.folders, mark, failed or {})
        with self._leaving_out_what_fails():
            lay_out(con, self.change.graph, self.folders, {"fingerprint": mark, "builtin": builtin_fingerprint()})

    @contextmanager
    def _leaving_out_what_fails(self) -> Iterator[None]:
        try:
            yield
        except NodeError as error:
            message, origins = error.args
            if not origins:
                raise
            with suppress(TransactionException):
                self.change.con.rollback()
            self.take_up_packs(self.change.graph.faults | dict.fromkeys(origins, message))

    def has_stale(self) -> bool:
        """Whether a killed run, or a change of the packs, has left work."""
        stale = "select 1 from archived.stale_sessions union all select 1 from archived.stale_projects limit 1"
        return bool(outdated(self.change.con) or self.change.con.execute(stale).fetchall())

    def derive(
        self,
        pool: Workers,
        cores: int,
        progress: Progress | None = None,
        *,
        is_by_hand: bool = False,
        is_read: bool = False,
    ) -> None:
        """Run what is stale. A user's rule that fails is left out, and the rest goes on."""
        con, config = self.change.con, self.change.config
        # A killed run does not say what it changed.
        [(is_resumed,)] = con.execute("select count(*) > 0 from archived.stale_projects").fetchall()
        is_derived = is_read or (is_resumed and not is_by_hand)

        def after_batch(stage: str, done: int, total: int) -> None:
            self.save_progress()
            if progress:
                progress(stage, done, total)

        while True:
            with self._leaving_out_what_fails():
                is_derived |= bool(con.execute("from archived.stale_sessions limit 1").fetchall())
                with pool:  # After a failure, the answers of other workers may still be on their way.
                    self.ran += refresh_sessions(con, config, self.change.graph, pool, cores, after_batch)
                con.begin()
                self.change.warnings.clear()
                self.ran += refresh_projects(self.change, is_by_hand=is_by_hand or is_resumed, is_derived=is_derived)
                con.commit()
                if not self.change.moved:
                    return
                self.change.moved.clear()
                is_derived = is_resumed = True  # The next pass does not know what this one changed.


_compiled: dict[str, str] = {}


def _graph(config: Config, folders: list[Path], mark: str, failed: Mapping[str, str]) -> Graph:
    from etl.engine.compile import compile_packs  # It brings lark and pydantic, which most runs do not need.

    key = digest(mark, failed)
    if key not in _compiled:
        _compiled[key] = compile_packs(config, pack_files(folders), failed).graph.to_json()
    return Graph.from_json(_compiled[key])


@contextmanager
def _opened(
    paths: StorePaths, config: Config, folders: list[Path] | None, *, waits: bool = True
) -> Iterator[OpenStore]:
    """Without `folders`, the packs are those of the last run."""
    with locked(paths, waits=waits):
        with writing(paths) as (con, save_progress):
            if folders is None:
                folders = pack_folders(config, [folder for folder in stored_folders(con) if folder.exists()])
            scrubbing.scrub(con)
            store = OpenStore(Change(con, config, paths), folders, save_progress)
            yield store
            store.contents = {
                "settings": setting(con, "fingerprint"),
                "files": dict(con.execute("select path, stamp from archived.sources where not is_missing").fetchall()),
                "watched": dict(con.execute("select path, stamp from archived.watched_files").fetchall()),
                "totals": totals(con, store.change.graph),
                "warnings": [*warnings(con, store.change.graph), *store.change.warnings],
                "rule_faults": store.change.graph.left_out,
            }
            has_remains = scrubbing.has_remains(con)
        if has_remains:
            rewrite(paths)
            with writing(paths) as (con, _):
                scrubbing.clear_remains(con)
        manifest.publish(paths, store.contents)
        for action in store.change.afterwards:
            action()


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
    with _opened(paths, config, folders) as store:
        con = store.change.con
        jobs = loading.plan_reading(con, found)
        batches = pool.start(read_sources, _tasks(jobs, cores))
        store.take_up_packs()
        expected, committed = sum(_bytes_left(job) for job in jobs), 0
        con.begin()
        for batch in batches:
            loading.load(con, batch)
            summary.bytes_read += batch.size
            summary.issues += batch.losses
            if summary.bytes_read - committed > COMMIT_BYTES:
                con.commit()
                store.save_progress()
                con.begin()
                committed = summary.bytes_read
            if progress:
                progress("Reading", min(summary.bytes_read, expected), expected)
        known = [path for (path,) in con.execute("select path from archived.sources where not is_missing").fetchall()]
        loading.mark_missing(con, gone := manifest.vanished(known, found, roots))
        con.commit()
        store.save_progress()
        summary.files_read = len(jobs)
        store.derive(pool, cores, progress, is_read=bool(jobs or gone))
        summary.derived = list(dict.fromkeys(store.ran))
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
def updating(db: PathLike | None = None, *, waits: bool = True) -> Iterator[Change]:
    """Change the store by hand, in one transaction. What follows from the change is derived when the block ends.

    Sessions added to archived.stale_sessions are derived anew, as are the projects that were touched.
    """
    with _opened(locate(db), load_config(), None, waits=waits) as store:
        con = store.change.con
        store.take_up_packs()
        if store.has_stale():
            store.derive(Workers(0), core_count())
            store.change = replace(store.change, projects=set(), is_rebuild=False)
        con.begin()
        yield store.change
        stale = [None] if store.change.is_rebuild else sorted(store.change.projects)
        con.execute("insert into archived.stale_projects select unnest(?::text[])", [stale])
        con.commit()
        store.take_up_packs()
        store.derive(Workers(0), core_count(), is_by_hand=True)


def rehearsal(
    records: Iterable[dict[str, Any]],
    folders: Iterable[PathLike],
    fill: Callable[[DuckDBPyConnection], None] = lambda con: None,
) -> OpenStore:
    """A store in memory that holds these transcript records and what `fill` adds, with everything derived."""
    con, config = in_memory(), load_config()
    migrate(con, "the rehearsal")
    store = OpenStore(Change(con, config, None), pack_folders(Config(config.path), map(Path, folders)))
    store.take_up_packs()
    loading.load(con, read_records(records, "rehearsal"))
    fill(con)
    store.derive(Workers(0), 1)
    return store


def rehearse(records: Iterable[dict[str, Any]], rules: Iterable[PathLike] = ()) -> DuckDBPyConnection:
    """A connection to a `rehearsal` in which nothing was left out."""
    store = rehearsal(records, rules)
    if store.change.graph.faults:
        raise EtlError("\n".join(store.change.graph.left_out))
    return store.change.con
