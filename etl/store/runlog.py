"""The log of runs: a side file, since a run that fails may not have reached the store."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import orjson

from etl.errors import EtlError
from etl.files import write_atomic
from etl.store.paths import StorePaths

KEPT_RUNS = 500


@dataclass
class RunSummary:
    """`totals` counts what the store now holds; the other numbers are this run's.

    `rule_faults` says which of the user's rules are left out, and why. They are among the `warnings` too.
    `derived` names the parsers, rules and kept views that had to run.
    """

    db: str
    roots: list[str]
    files_found: int
    files_read: int = 0
    bytes_read: int = 0
    issues: int = 0
    seconds: float = 0.0
    totals: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    rule_faults: list[str] = field(default_factory=list)
    derived: list[str] = field(default_factory=list)


def record(paths: StorePaths, started_at: datetime, error: str | None = None, **counts: Any) -> None:
    """A log that cannot be written fails no run."""
    seconds = round((datetime.now(UTC) - started_at).total_seconds(), 3)
    line = orjson.dumps({"started_at": started_at, "seconds": seconds, "error": error, **counts})
    with suppress(OSError, EtlError):
        log = paths.make_side() / "runs.jsonl"
        with open(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
            file.write(line + b"\n")
            size = file.tell()
        if size > KEPT_RUNS * 1000:
            write_atomic(log, b"".join(log.read_bytes().splitlines(keepends=True)[-KEPT_RUNS:]))


def recent(paths: StorePaths) -> list[dict[str, Any]]:
    """The logged runs, newest first, each with started_at (UTC), seconds and error."""
    runs = []
    with suppress(OSError):
        for line in (paths.side / "runs.jsonl").read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError):
                run = orjson.loads(line)
                runs.append(run | {"started_at": datetime.fromisoformat(run["started_at"])})
    return runs[::-1]
