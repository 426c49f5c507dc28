"""The detached run that a hook starts. However many workers stop at once, one process stores their transcripts."""

import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from filelock import FileLock, Timeout

from etl.config import load_config
from etl.engine.runs import run
from etl.errors import EtlError
from etl.store import runlog
from etl.store.paths import locate
from etl.store.queue import Item, waiting

_SETTLING_SECONDS = 0.5  # The client may write a transcript's last message just after its hook has run.


def drain(db: Path) -> None:
    """Store what is queued, trying each item once. What fails stays queued, and the run log says why."""
    paths = locate(db)
    tried: set[Item] = set()
    # Look again after releasing the lock: another process may have queued an item, found the lock taken and left.
    while set(waiting(paths)) - tried:
        try:
            with FileLock(paths.side / "drain.lock", timeout=0, mode=0o600):
                settled_at = time.monotonic() + _SETTLING_SECONDS
                import_module("etl.engine.updates")  # The slow imports fill the wait.
                time.sleep(max(settled_at - time.monotonic(), 0))
                tried.update(waiting(paths))
                with suppress(EtlError):
                    run([], db=db, workers=1, queued_only=True)
        except Timeout:
            return


def distill_if_wanted(db: Path, session: str) -> None:
    if "session-end" in load_config().sections.get("distill", {}).get("when", ()):
        from etl.distill.unattended import distill_chosen

        started_at = datetime.now(UTC)
        try:
            run([], db=db, workers=1, queued_only=True)  # Another process may still be storing the session.
            distill_chosen(db, session)
        except EtlError as error:
            runlog.record(locate(db), started_at, f"distill: {error}", is_queued=True)


if __name__ == "__main__":
    drain(Path(sys.argv[1]))
    if sys.argv[2]:
        distill_if_wanted(Path(sys.argv[1]), sys.argv[2])
