"""What was scheduled and how the last nightly run went, kept beside the store so that no scheduler need be asked."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from etl.errors import EtlError
from etl.files import write_atomic
from etl.store.paths import StorePaths

_OVERDUE_SECONDS = 26 * 3600  # A day, a change of the clocks, and a long run.
_LOCK = "nightly.lock"
_UNFINISHED = "It was stopped before it finished."


def note_schedule(paths: StorePaths, scheduler: str, at: str) -> None:
    _write(paths, "schedule.json", {"scheduler": scheduler, "at": at, "time": time.time()})


def drop_schedule(paths: StorePaths) -> None:
    for name in ("schedule.json", "nightly.json"):
        (paths.side / name).unlink(missing_ok=True)


def noted_scheduler(paths: StorePaths) -> str | None:
    return _read(paths.side / "schedule.json").get("scheduler")


def noted_time(paths: StorePaths) -> str | None:
    return _read(paths.side / "schedule.json").get("at")


def note_nightly(paths: StorePaths, problems: list[str]) -> None:
    _write(paths, "nightly.json", {"problems": problems, "time": time.time()})


@contextmanager
def running(paths: StorePaths) -> Iterator[None]:
    """Marks a nightly run as under way. The lock dies with the process, and the note then says that it was killed."""
    lock = FileLock(paths.make_side() / _LOCK, mode=0o600)
    try:
        lock.acquire(timeout=1)
    except Timeout as error:
        raise EtlError("Another nightly run is under way on this store.") from error
    try:
        note_nightly(paths, [_UNFINISHED])
        yield
    finally:
        lock.release()


def _is_running(paths: StorePaths) -> bool:
    try:
        with FileLock(paths.side / _LOCK, timeout=0, mode=0o600):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def status_lines(paths: StorePaths) -> list[str]:
    """Whether a nightly run is installed, failed or overdue."""
    schedule, last = _read(paths.side / "schedule.json"), _read(paths.side / "nightly.json")
    if schedule:
        lines = [f"Nightly run: every day at {schedule.get('at')} ({schedule.get('scheduler')})."]
    else:
        lines = ["Nightly run: not scheduled. `etl schedule install` sets it up."]
    if last.get("problems") == [_UNFINISHED] and _is_running(paths):
        lines.append(f"A nightly run is under way, since {_local(last['time'])}.")
    elif last.get("problems"):
        lines.append(f"The last nightly run FAILED ({_local(last['time'])}). `etl nightly` tries again.")
        lines += [f"  {problem}" for problem in last["problems"]]
    elif last:
        lines.append(f"The last nightly run succeeded ({_local(last['time'])}).")
    since = last.get("time") or schedule.get("time", 0)
    if schedule and time.time() - since > _OVERDUE_SECONDS:
        lines.append(
            f"The nightly run is OVERDUE: none since {_local(since)}. "
            "`etl nightly` runs it now, and `etl schedule status` asks the scheduler."
        )
    return lines


def _local(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"


def _write(paths: StorePaths, name: str, value: dict[str, Any]) -> None:
    paths.make_side()
    write_atomic(paths.side / name, json.dumps(value) + "\n", private=True)


def _read(file: Path) -> dict[str, Any]:
    try:
        value = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) and isinstance(value.get("time"), int | float) else {}
