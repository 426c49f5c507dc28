"""A copy of the last finished state, from which readers answer while a write goes on in place.

The store's file changes only at a checkpoint, so until the first one it is that state. It is copied once a reader
has to wait, or before a long write saves its progress. A short write copies nothing.
"""

import os
import shutil
import threading
from contextlib import suppress
from io import BufferedReader

import duckdb
from duckdb import DuckDBPyConnection

from etl.resources import script
from etl.store.paths import StorePaths

SHORT_WRITE_SECONDS = 1.0
_CHUNK = 8 << 20


def is_finished(con: DuckDBPyConnection) -> bool:
    try:
        return con.execute(script("store/is_finished")).fetchall() == [(True,)]
    except (duckdb.CatalogException, duckdb.BinderException):
        return False


def ask_for_copy(paths: StorePaths) -> None:
    with suppress(OSError):
        paths.copy_request.touch(0o600)


def discard_copy(paths: StorePaths) -> None:
    for file in paths.side.glob(f"{paths.finished.name}*"):
        with suppress(OSError):
            file.unlink()


class Copier:
    """Makes the copy for one write. Close it after the store: closing any handle of a file releases its lock."""

    def __init__(self, paths: StorePaths) -> None:
        self._paths = paths
        self._source: BufferedReader | None = None
        self._has_stopped = threading.Event()
        self._one_at_a_time = threading.Lock()

    def start(self, con: DuckDBPyConnection) -> None:
        """Call it before anything is written. An empty copy says that there is no finished state."""
        if is_finished(con):
            discard_copy(self._paths)
            threading.Thread(target=self._copy_on_request, daemon=True).start()
        else:
            self._paths.finished.touch()

    def copy(self) -> None:
        """Only the first call copies. On a disk that is nearly full the write gets the room, and readers wait."""
        paths, part = self._paths, self._paths.finished.with_suffix(".duckdb.part")
        with self._one_at_a_time, suppress(OSError):
            if self._source or self._has_stopped.is_set() or paths.finished.exists():
                return
            self._source = paths.db.open("rb")
            if shutil.disk_usage(paths.side).free < 3 * paths.db.stat().st_size:
                return
            try:
                with part.open("wb") as target:
                    while chunk := self._source.read(_CHUNK):
                        if self._has_stopped.is_set():
                            return
                        target.write(chunk)
                    target.flush()
                    os.fsync(target.fileno())
                part.replace(paths.finished)
            finally:
                part.unlink(missing_ok=True)

    def stop(self) -> None:
        """Give up a copy that is under way. From here on the file may change."""
        self._has_stopped.set()
        with self._one_at_a_time:
            pass

    def close(self) -> None:
        if self._source:
            self._source.close()

    def _copy_on_request(self) -> None:
        pause = SHORT_WRITE_SECONDS
        while not self._has_stopped.wait(pause):
            if self._paths.copy_request.exists():
                self.copy()
                return
            pause = 0.05
