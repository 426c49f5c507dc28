"""`etl run`: find what is new, and open the store only if there is any."""

import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path

from etl import memory
from etl.config import load_config
from etl.engine.packs import fingerprint, pack_folders
from etl.errors import EtlError
from etl.read.sources import default_roots, scan, size_of
from etl.store import manifest, queue, runlog
from etl.store.paths import PathLike, StorePaths, locate
from etl.store.runlog import RunSummary

# Below this, starting workers takes longer than the work.
PARALLEL_BYTES = 24 << 20


def run(
    paths: PathLike | Iterable[PathLike] = (),
    db: PathLike | None = None,
    *,
    rules: PathLike | Iterable[PathLike] = (),
    workers: int | None = None,
    queued_only: bool = False,
    progress: Callable[[str, int, int], None] | None = None,
) -> RunSummary:
    """Read what is new in these files and folders, and derive what follows from it.

    Without paths, the configured roots are read, else each client's own folders. `rules` are packs,
    beside the configured ones. `queued_only` reads just what hooks have queued, under the rules of the last run.
    """
    store, started_at = locate(db), datetime.now(UTC)
    try:
        summary = _run(store, _listed(paths), _listed(rules), workers, queued_only, progress)
    except BaseException as error:
        if store.side.is_dir():
            runlog.record(store, started_at, str(error) if isinstance(error, EtlError) else type(error).__name__)
        raise
    summary.seconds = round((datetime.now(UTC) - started_at).total_seconds(), 3)
    counts = {"files_read": summary.files_read, "bytes_read": summary.bytes_read, "issues": summary.issues}
    runlog.record(store, started_at, None, is_queued=queued_only, **counts)
    return summary


def _listed(paths: PathLike | Iterable[PathLike] | None) -> list[Path]:
    names = [paths] if isinstance(paths, str | os.PathLike) else paths or ()
    return [Path(os.path.abspath(os.path.expanduser(name))) for name in names]


def _run(
    store: StorePaths,
    given: list[Path],
    rules: list[Path],
    workers: int | None,
    queued_only: bool,
    progress: Callable[[str, int, int], None] | None,
) -> RunSummary:
    config = load_config()
    folders = None if queued_only else pack_folders(config, rules)
    roots = given or ([] if queued_only else default_roots(config))
    items = queue.waiting(store)
    found, warnings = scan([*roots, *(item.transcript for item in items)])
    absent = [root for root in given or config.roots if not os.path.exists(root)]
    summary = RunSummary(str(store.db), [str(root) for root in roots if os.path.exists(root)], len(found))
    summary.warnings = [*warnings, *(f"there is nothing at {root}" for root in absent)]
    nothing = EtlError(
        f"found no transcripts in {', '.join(map(str, roots)) or 'the queue'}."
        " Give the folder that holds your agent's transcripts: etl run PATH"
    )
    if not found and not os.path.exists(store.db):
        raise nothing

    known = manifest.load(store)
    settings = fingerprint(config, folders or pack_folders(config, ()))
    if not (known and manifest.is_up_to_date(known, store, settings, found, roots)):
        from etl.workers import Workers, core_count

        cores = workers or core_count()
        read = known["files"] if known else {}
        new_bytes = sum(abs(size_of(stamp) - size_of(read.get(path))) for path, stamp in found.items())
        memory.require(memory.TO_LOAD_MUCH if new_bytes > PARALLEL_BYTES else memory.TO_WRITE)
        with Workers(cores if cores > 1 and (workers or new_bytes > PARALLEL_BYTES) else 0) as pool:
            pool.prepare("etl.engine.sessions")  # While this process imports DuckDB and compiles the rules.
            from etl.engine.updates import store_new

            known = store_new(store, config, folders, found, roots, pool, cores, summary, progress)
        for item in items:
            item.done()
    summary.totals = known["totals"]
    summary.rule_faults = known["rule_faults"]
    summary.warnings += [*known["warnings"], *summary.rule_faults]
    if not found and not summary.totals["sessions"] and not queued_only:
        raise nothing
    if not found and not queued_only:
        summary.warnings.append("found no transcripts; the store keeps what it has")
    return summary
