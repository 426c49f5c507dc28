"""Opening the store to read."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from etl.errors import EtlError
from etl.resources import script
from etl.sql import literal
from etl.store.finished import ask_for_copy, is_finished
from etl.store.migrations import format_of
from etl.store.opening import Busy, Held, attach, exists, explained, in_memory
from etl.store.paths import StorePaths

WRITER_WAIT_SECONDS = 30.0
Row = dict[str, Any]
Values = Sequence[Any] | Mapping[str, Any] | None


def open_store(paths: StorePaths) -> tuple[DuckDBPyConnection, int]:
    """A read-only connection to the store's last finished state, or to what there is, and its format."""
    con = in_memory()
    try:
        _attach_when_free(con, paths)
        with suppress(duckdb.Error):
            con.execute(f"set temp_directory = {literal(str(paths.side / f'spill-{os.getpid()}'))}")
        return con, format_of(con, paths.db)
    except BaseException as error:
        con.close()
        if isinstance(error, duckdb.Error):
            raise explained(error, paths.db, is_opening=True) from error
        raise


def _attach_when_free(con: DuckDBPyConnection, paths: StorePaths) -> None:
    deadline = time.monotonic() + WRITER_WAIT_SECONDS
    while True:
        file = paths.successor if os.path.exists(paths.successor) else paths.db
        if file == paths.db and not exists(file):
            raise EtlError(f"there is no store at {paths.db} yet; make one with: etl run")
        try:
            if not _attached(con, file):
                continue
            if not exists(paths.finished) or is_finished(con):
                return
            con.execute("use memory; detach store")  # A run was cut off.
        except Held as error:
            if time.monotonic() > deadline:
                raise Held(f"{error}, which is writing to it; try again when it has ended") from error
            ask_for_copy(paths)
        if _attached_copy(con, paths):
            return
        time.sleep(0.05)


def _attached_copy(con: DuckDBPyConnection, paths: StorePaths) -> bool:
    try:
        is_empty = not paths.finished.stat().st_size
    except OSError:
        return False
    if is_empty:
        raise first_run_is_going(paths)
    return _attached(con, paths.finished)


def _attached(con: DuckDBPyConnection, file: Path) -> bool:
    """False when a writer has just taken the file away."""
    try:
        attach(con, file, read_only=True)
    except EtlError:
        if os.path.exists(file):
            raise
        return False
    con.execute("use store")
    return True


def first_run_is_going(paths: StorePaths) -> Busy:
    return Busy(f"a run is still filling {paths.db}, which has no finished state yet; try again when it has ended")


def rows(con: DuckDBPyConnection, sql: str, params: Values = None) -> list[Row]:
    result = con.execute(sql, params)
    names = [name for name, *_ in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def column(con: DuckDBPyConnection, sql: str, params: Values = None) -> list[Any]:
    return [value for (value,) in con.execute(sql, params).fetchall()]


def grouped(found: Iterable[Row], key: Callable[[Row], Any]) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in found:
        groups[key(row)].append(row)
    return groups


def ask(con: DuckDBPyConnection, name: str, **values: Any) -> list[Row]:
    """The rows of a script in queries/scripts/."""
    return rows(con, script(name), parameters(script(name), values))


def parameters(sql: str, values: Mapping[str, Any]) -> Row:
    """The values that the SQL names. DuckDB refuses any other."""
    return {name: values[name] for name in re.findall(r"\$([a-z_]+)", sql)}


def session_named(con: DuckDBPyConnection, start: str, sessions: str = "from sessions") -> str:
    """Of the sessions that this SQL selects, the one with this id, or the only one whose id starts so."""
    query = f"select session_id from ({sessions}) where starts_with(session_id, ?) order by all limit 4"
    names: list[str] = column(con, query, [start])
    if not names:
        raise EtlError(f"no session \"{start}\"; list them with: etl sql 'select session_id, title from sessions'")
    if len(names) > 1 and start not in names:
        raise EtlError(f'"{start}" starts several sessions: {", ".join(names)}')
    return names[0]
