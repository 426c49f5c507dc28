"""Running compiled stages to their fixpoint, within limits. Imports neither the parser nor the checker."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

from etl.errors import EtlError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_VALUE_LENGTH = 1_000_000


class LimitError(EtlError):
    """A program went past one of its limits and was stopped."""


@dataclass(frozen=True)
class Limits:
    """`rows` bounds a query's answer, `facts` each predicate, and `rounds` a recursion that computes new values."""

    seconds: float = 120
    rows: int = 5_000_000
    facts: int = 50_000_000
    rounds: int = 5_000


@dataclass(frozen=True)
class Stage:
    """The SQL of one stratum. `results` selects each predicate's facts, once `rounds` add nothing to the `seeds`."""

    results: dict[str, str]
    seeds: list[str] = field(default_factory=list)
    rounds: list[str] = field(default_factory=list)
    work_tables: list[str] = field(default_factory=list)
    invents_values: bool = False


def evaluate(con: DuckDBPyConnection, stage: Stage, keep: Callable[[str, str], str], limits: Limits) -> dict[str, int]:
    """Derive a stage, and count its facts. `keep(predicate, select)` gives the statement that stores them."""
    subject = " and ".join(f'"{name}"' for name in stage.results)

    def added(statement: str, parameters: dict[str, int] | None = None, before: int = 0) -> int:
        row = con.execute(f"{statement} limit {limits.facts + 1}", parameters).fetchone()
        if row and before + row[0] > limits.facts:
            raise LimitError(f"{subject} grew past the limit of {limits.facts:,} facts; narrow its clauses")
        return int(row[0]) if row else 0

    total = fresh = sum(map(added, stage.seeds))
    for number in count(1):
        if not fresh:
            break
        if stage.invents_values and number > limits.rounds:
            raise LimitError(
                f"{subject} still makes new values after the limit of {limits.rounds:,} rounds; "
                "bound the recursion with a comparison such as N < 100"
            )
        fresh = sum(added(statement, {"round": number}, total) for statement in stage.rounds)
        total += fresh
    counts = {name: added(keep(name, select)) for name, select in stage.results.items()}
    for table in stage.work_tables:
        con.execute(f"drop table {table}")
    return counts


@contextmanager
def guarded(con: DuckDBPyConnection, subject: str, seconds: float | None) -> Iterator[None]:
    """Stop the connection's work after `seconds`, if given, and turn the database's errors into ours."""
    import duckdb

    finished, expired = threading.Event(), threading.Event()

    def watch() -> None:
        wait = seconds
        # An interrupt that falls between two statements is lost, so it is repeated.
        while not finished.wait(wait):
            expired.set()
            con.interrupt()
            wait = 0.01

    watcher = threading.Thread(target=watch, daemon=True)
    if seconds is not None:
        watcher.start()
    try:
        yield
    except (duckdb.OutOfMemoryException, MemoryError):
        raise LimitError(f"{subject} ran out of memory; narrow it, or join its atoms on a shared variable") from None
    except (duckdb.InterruptException, duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        if expired.is_set():
            advice = "narrow it, or join its atoms on a shared variable"
            raise LimitError(f"{subject} was stopped at the limit of {seconds:g} seconds; {advice}") from None
        reason = str(error).splitlines()[0].removeprefix("Invalid Input Error: ")
        raise EtlError(f"{subject} failed: {reason}") from error
    finally:
        finished.set()
        if seconds is not None:
            watcher.join()
