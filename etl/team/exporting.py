"""`etl export facts`: this store's own rows as a bundle."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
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
from etl.store.migrations import set_setting, setting
from etl.store.paths import PathLike, locate
from etl.store.reading import parameters
from etl.store.scope import select_project
from etl.team.bundle import FORMAT, MANIFEST, SCHEMAS, TEXT_TABLES, Manifest, TableFile, table_file, tables_of
from etl.team.counting import own_name
from etl.team.redacting import redacted
from etl.text import printable

BATCH_ROWS = 50_000
TEXT_BATCH_ROWS = 5000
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
                for _ in _batches(con, table, choice, result):
                    pass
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
            with open(draft, "w+b") as file:
                with pq.ParquetWriter(file, SCHEMAS[table], compression="zstd") as writer:
                    for batch in _batches(con, table, choice, result):
                        writer.write_batch(batch)
                file.seek(0)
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


def _batches(
    con: DuckDBPyConnection, table: str, choice: dict[str, Any], result: ExportedFacts
) -> Iterator[pa.RecordBatch]:
    """A table's rows for the bundle. They are counted in `result` as they pass."""
    schema, sql = SCHEMAS[table], script(f"team/export/{table}")
    columns = ", ".join(f'"{name}"' for name in schema.names[1:])
    values = parameters(sql, choice) | {"user": result.user}
    size = TEXT_BATCH_ROWS if table in TEXT_TABLES else BATCH_ROWS
    result.tables.append(ExportedTable(name=table))
    for found in con.sql(f'select $user as "user", {columns} from ({sql})', params=values).to_arrow_reader(size):
        batch = found.cast(schema)
        batch = redacted(batch) if table in _COMPOSED else batch
        _note(batch, result)
        yield batch


def _note(batch: pa.RecordBatch, result: ExportedFacts) -> None:
    table = result.tables[-1]
    table.rows += batch.num_rows
    table.columns = [
        name for name in batch.schema.names if name in table.columns or batch[name].null_count < batch.num_rows
    ]
    result.projects = sorted({*result.projects, *batch["project"].drop_null().unique().to_pylist()})
    if table.name == "facts":
        result.predicates = sorted({*result.predicates, *batch["predicate"].unique().to_pylist()})
    elif table.name == "knowledge":
        result.knowledge += batch["content"].to_pylist()
    elif table.name == "ledger":
        result.titles += [
            row["title"] for row in batch.select(["id", "title"]).to_pylist() if row["title"] != row["id"]
        ]
