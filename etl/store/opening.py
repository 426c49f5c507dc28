"""Attaching the store's file to a connection, and saying plainly why that failed."""

import os
import re
from contextlib import suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from etl import memory
from etl.errors import EtlError
from etl.sql import literal

SETTINGS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
# Small blocks and row groups keep a small store small, and spare a short run from rewriting much. The storage version
# is fixed so that a newer DuckDB does not lock an older one out. There is no write-ahead log: a kill takes the store
# back to its last checkpoint, read positions and all, and every command checkpoints before it reports success.
LAYOUT = "block_size 32768, row_group_size 16384, storage_version 'v2.0.0', recovery_mode no_wal_writes"


class Held(EtlError):
    """Another connection has the file in a way that excludes this one."""


class Busy(EtlError):
    """Another command of ours is writing."""


def in_memory(**settings: str) -> DuckDBPyConnection:
    con = duckdb.connect(config={**memory.duckdb_settings(), **SETTINGS, **settings})
    con.execute("set python_enable_replacements = false; set timezone = 'UTC'")
    # In Jupyter without ipywidgets the bar is off already, and DuckDB refuses to touch the setting.
    with suppress(duckdb.InvalidInputException):
        con.execute("set enable_progress_bar = false")
    return con


def attach(con: DuckDBPyConnection, file: Path, *, read_only: bool, name: str = "store") -> None:
    """Attaching, unlike duckdb.connect(file), never returns an earlier file of that name from a cache."""
    try:
        con.execute(f"attach {literal(str(file))} as {name} (type duckdb, {'read_only' if read_only else LAYOUT})")
    except duckdb.ResourceInUseException as error:
        raise Held(f"{file} is open in this process") from error
    except duckdb.Error as error:
        message = str(error)
        if "Could not set lock" in message or "used by another process" in message or "already open" in message:
            holder = re.search(r"(?:held in|already open in)\s+(.+? \(PID \d+\))", message)
            raise Held(f"{file} is held by {holder[1] if holder else 'another process'}") from error
        raise explained(error, file, is_opening=True) from error


def explained(error: Exception, file: Path, *, is_opening: bool = False) -> EtlError:
    message = str(error).partition("\n")[0]
    if memory.is_shortage(error):
        return memory.shortage()
    if re.search("No space left|Disk quota|File too large", message):
        return EtlError(f"no room to write {file}: free some disk space and run again; nothing stored is lost")
    if re.search("Permission denied|Read-only file system", message):
        return EtlError(f"no permission for {file}; choose another store with --db")
    if "version" in message and is_opening:
        return EtlError(f"{file} was written by a newer DuckDB; upgrade transcript-facts ({message})")
    if is_opening or re.search("orrupt|checksum|Serialization Error|Could not read", message):
        return EtlError(
            f"{file} is damaged, or is no store ({message}). It was left as it is, since it may be the only copy:"
            " restore a backup, or move it aside to start anew"
        )
    return EtlError(f"cannot update {file}: {message}")


def exists(file: Path) -> bool:
    with suppress(OSError):
        return os.path.getsize(file) > 0
    return False
