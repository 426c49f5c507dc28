"""`etl export facts`: this store's own rows as a bundle."""

import hashlib
import os
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from itertools import compress
from pathlib import Path
from typing import Any

import duckdb
import orjson
from duckdb import DuckDBPyConnection
from filelock import FileLock
from pydantic import BaseModel

from etl.config import load_config
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.files import read_text, write_atomic
from etl.ledger.reading import current_store
from etl.read import redact
from etl.resources import script
from etl.sql import literal, quoted
from etl.store.migrations import set_setting, setting
from etl.store.paths import PathLike, locate
from etl.store.reading import column, parameters
from etl.store.scope import select_project
from etl.team.bundle import FORMAT, MANIFEST, SCHEMAS, Manifest, TableFile, table_file, tables_of
from etl.team.counting import own_name
from etl.team.redacting import redacted
from etl.text import printable

_PARQUET = "format parquet, compression zstd, use_tmp_file false, row_group_size 20000"
# These tables are redacted again. Their text is put together or comes from outside the archive, so it may show a secret
# that the archive does not.
_COMPOSED = ("sessions", "ledger", "knowledge", "facts")


class ExportedTable(BaseModel):
    """`columns` are those that hold any value."""

    name: str
    rows: int = 0
    columns: list[str] = []


class ExportedFacts(BaseModel):
    """What a bundle holds, or would hold. `titles` and `knowledge` are its prose, unless it is `with_text`."""

    path: Path | None
    is_written: bool
    user: str
    project: str | None
    with_text: bool
    tables: list[ExportedTable] = []
    projects: list[str] = []
    predicates: list[str] = []
    titles: list[str] = []
    knowledge: list[str] = []
    warnings: list[str] = []


def export_facts(
    out: PathLike | None = None,
    *,
    with_text: bool = False,
    with_knowledge: bool = True,
    dry_run: bool = False,
    user: str | None = None,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> ExportedFacts:
    """Write a bundle to the folder `out`, in place of the one that this store wrote there before.

    Rows that were merged from teammates are not passed on. `user` defaults to the config file's, else the login name.
    """
    name = own_name(load_config()) if user is None else user.strip()
    if not 0 < len(name) <= 200 or printable(name) != name or "\n" in name:
        raise EtlError("the user's name must be one line of 1 to 200 characters")
    if out is None and not dry_run:
        raise EtlError("name the bundle's folder with --out DIR")
    folder = None if out is None else Path(out).expanduser()
    with current_store(db) as con:
        chosen = select_project(con, project, all_projects)
        store_id = setting(con, "store_id")
    result = ExportedFacts(path=folder, is_written=not dry_run, user=name, project=chosen, with_text=with_text)
    earlier = _earlier_manifest(folder, store_id) if folder else None
    if earlier and chosen is not None and earlier.get("project") != chosen:
        scope = earlier.get("project") or "all projects"
        result.warnings.append(f"this replaces the folder's bundle for {scope}; to share both, use two folders")
    choice = {"project": chosen, "with_text": with_text, "with_knowledge": with_knowledge}
    if folder is None or dry_run:
        with current_store(db) as con:
            for table in tables_of(with_text):
                _rows(con, table, choice, result)
        return result
    store_id = store_id or _name_store(db)
    try:
        with FileLock(locate(db).make_side() / "facts-export.lock", mode=0o600), current_store(db) as con:
            _write(con, folder, store_id, choice, result)
    except OSError as error:
        raise EtlError(f"cannot write the bundle in {folder}: {error.strerror or error}") from error
    return result


def _name_store(db: PathLike | None) -> str:
    """The id starts with a letter, so that no reader of the partition's name takes it for a number."""
    with updating(db) as change:
        store_id = setting(change.con, "store_id") or f"s{secrets.token_hex(8)}"
        set_setting(change.con, "store_id", store_id)
    return store_id


def _earlier_manifest(folder: Path, store_id: str | None) -> dict[str, Any] | None:
    """The manifest of the bundle that is to be replaced. It is an error if this store did not write it."""
    if os.path.exists(folder) and not folder.is_dir():
        raise EtlError(f"{folder} is a file; a bundle is a folder")
    if not os.path.exists(folder / MANIFEST):
        return None
    found: Any = None
    with suppress(ValueError):
        found = orjson.loads(read_text(folder / MANIFEST))
    if not isinstance(found, dict) or found.get("format") != FORMAT:
        raise EtlError(f"{folder} has a {MANIFEST} that is no bundle's; choose another folder, or delete that file")
    if found.get("store_id") != store_id:
        raise EtlError(
            f"{folder} holds the bundle of another store (of {found.get('user')}). Give each store a folder of its own,"
            " or delete that one"
        )
    return found


def _write(con: DuckDBPyConnection, folder: Path, store_id: str, choice: dict[str, Any], result: ExportedFacts) -> None:
    """The files take their places only when all are written, so a failed export leaves the last bundle whole."""
    created_at = datetime.now(UTC)
    files = {table: table_file(folder, table, store_id) for table in SCHEMAS}
    drafts = {table: files[table].with_name(".draft") for table in tables_of(result.with_text)}
    written = {}
    try:
        for table, draft in drafts.items():
            draft.parent.mkdir(parents=True, exist_ok=True)
            rows = _rows(con, table, choice, result)
            try:
                con.execute(f"copy ({rows}) to {literal(str(draft.absolute()))} ({_PARQUET})")
            except duckdb.IOException as error:
                raise OSError(str(error).splitlines()[0].rpartition(": ")[2]) from error
            with open(draft, "rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            written[table] = TableFile(rows=result.tables[-1].rows, sha256=digest)
        for table, target in files.items():
            if table in drafts:
                os.replace(drafts[table], target)
            else:
                target.unlink(missing_ok=True)
    finally:
        for target in files.values():
            with suppress(OSError):
                target.with_name(".draft").unlink(missing_ok=True)
                target.parent.rmdir()
                target.parent.parent.rmdir()
    manifest = Manifest(
        user=result.user,
        store_id=store_id,
        created_at=created_at,
        project=result.project,
        with_text=result.with_text,
        redaction=redact.VERSION,
        tables=written,
    )
    write_atomic(folder / MANIFEST, manifest.model_dump_json(indent=2) + "\n")


def _rows(con: DuckDBPyConnection, table: str, choice: dict[str, Any], result: ExportedFacts) -> str:
    """A select of a table's rows for the bundle, good until the next call. They are told of in `result`."""
    schema, sql = SCHEMAS[table], script(f"team/export/{table}")
    columns = ", ".join(one.holding("$user" if one.name == "user" else quoted(one.name)) for one in schema)
    values = parameters(sql, choice) | {"user": result.user}
    con.execute(f"create or replace temp table exported as select {columns} from ({sql})", values)
    rows = redacted(con, "from exported", schema) if table in _COMPOSED else "from exported"
    [(count, *filled)] = con.execute("select count(*), count(columns(*)) from exported").fetchall()
    result.tables.append(ExportedTable(name=table, rows=count, columns=[one.name for one in compress(schema, filled)]))
    projects = column(con, "select distinct project from exported where project is not null")
    result.projects = sorted({*result.projects, *projects})
    if table == "facts":
        result.predicates = sorted(column(con, f"select distinct predicate from ({rows})"))
    elif table == "knowledge":
        result.knowledge = column(con, f"select content from ({rows})")
    elif table == "ledger":
        result.titles = column(con, f"select title from ({rows}) where title <> id")
    return rows
