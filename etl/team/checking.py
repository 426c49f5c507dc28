"""Finding bundles, and checking each in full before any of it is merged."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import ValidationError

from etl.config import describe_invalid
from etl.errors import EtlError
from etl.files import read_text
from etl.knowledge.vocabulary import TYPES
from etl.ledger.wording import OUTCOMES
from etl.team.bundle import (
    FORMAT,
    MANIFEST,
    REQUIRED,
    SCHEMAS,
    TEXT_TABLES,
    VERSION,
    Manifest,
    merged_schema,
    table_file,
    tables_of,
)

MOST_DEPTH = 4
LARGEST_COUNT = 10**15
_CHOICES = {
    ("knowledge", "type"): TYPES,
    ("ledger", "kind"): ("bead", "pull_request", "branch", "session"),
    ("ledger", "status"): ("done", "failed", "open"),
    ("ledger", "outcome"): (*OUTCOMES, None),
    ("ledger", "verification"): ("pass", "fail", "stale", "none"),
}
# Years 1 to 9999 in microseconds, which is what Python can show.
_TIMES = (-62_135_596_800 * 10**6, 253_402_300_800 * 10**6 - 1)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    def batches(self, table: str) -> Iterator[pa.RecordBatch]:
        """A table's rows.

        They come from the same bytes that were hashed, since a shared folder can change at any time.
        """
        file, promised = table_file(self.folder, table, self.manifest.store_id), self.manifest.tables[table]
        name, schema = file.relative_to(self.folder).as_posix(), merged_schema(table)
        if not os.path.isfile(file):
            raise EtlError(f"{name} is missing")
        try:
            data = file.read_bytes()
        except OSError as error:
            raise EtlError(f"cannot read {name}: {error.strerror}") from error
        if hashlib.sha256(data).hexdigest() != promised.sha256:
            raise EtlError(f"{name} is damaged: its checksum is not the manifest's")
        try:
            parquet = pq.ParquetFile(pa.BufferReader(data))
            if parquet.metadata.num_rows != promised.rows:
                raise EtlError(f"{name} has {parquet.metadata.num_rows:,} rows, not the manifest's {promised.rows:,}")
            if missing := REQUIRED[table] - set(parquet.schema_arrow.names):
                raise EtlError(f"{name} has no column {min(missing)}")
            size = 5000 if table in TEXT_TABLES else 100_000
            sent = [name for name in schema.names if name in parquet.schema_arrow.names]
            for batch in parquet.iter_batches(size, columns=sent, use_threads=False):
                columns = [batch[name] if name in sent else pa.nulls(batch.num_rows) for name in schema.names]
                yield pa.record_batch(columns, names=schema.names).cast(schema)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise EtlError(f"{name} is damaged: {str(error).splitlines()[0]}") from error


def bundle_folders(folder: Path, depth: int = 0) -> list[Path]:
    """The folder if it is a bundle, else the bundles below it. One that has lost its manifest is found too."""
    if _is_bundle(folder):
        return [folder]
    try:
        inner = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
    except OSError:
        return [folder]
    return [found for path in inner if depth < MOST_DEPTH for found in bundle_folders(path, depth + 1)]


def _is_bundle(folder: Path) -> bool:
    if any(any((folder / table).glob("store_id=*")) for table in SCHEMAS):
        return True
    try:
        return FORMAT in read_text(folder / MANIFEST, 1 << 20) if os.path.isfile(folder / MANIFEST) else False
    except EtlError:
        return False


def checked(folder: Path) -> Bundle:
    """The bundle, or an error that says what is wrong with it."""
    bundle = Bundle(folder, _manifest(folder))
    for table in tables_of(bundle.manifest.with_text):
        if table not in bundle.manifest.tables:
            raise EtlError(f"{MANIFEST} lacks the table {table}")
        for batch in bundle.batches(table):
            if batch.num_rows and (fault := _fault(table, batch, bundle.manifest)):
                raise EtlError(f"the table {table} is damaged: {fault}")
    return bundle


def _manifest(folder: Path) -> Manifest:
    if not os.path.isfile(folder / MANIFEST):
        raise EtlError(f"it has no readable {MANIFEST}")
    try:
        fields = orjson.loads(read_text(folder / MANIFEST, 1 << 20))
    except ValueError as error:
        raise EtlError(f"{MANIFEST} is damaged: it is not JSON") from error
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise EtlError(f"{MANIFEST} is not that of a bundle")
    version = fields.get("version")
    if type(version) is not int or version < 1:
        raise EtlError(f"{MANIFEST} is damaged: it has no valid version")
    if version > VERSION:
        raise EtlError(
            f"it has version {version}, from a newer transcript-facts; this one reads up to {VERSION}."
            " Upgrade to merge it"
        )
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise EtlError(f"{MANIFEST} is damaged: {describe_invalid(error)}") from error


def _fault(table: str, batch: pa.RecordBatch, manifest: Manifest) -> str | None:
    """What is wrong with these rows, if they would break the store's views or belong to another project."""
    try:
        batch.validate(full=True)
        for text in batch["input"].to_pylist() if table == "actions" else ():
            orjson.loads(text)
    except (pa.ArrowException, ValueError) as error:
        return str(error).splitlines()[0]
    if manifest.project is not None and batch["project"].unique().to_pylist() != [manifest.project]:
        return f"it has rows outside the project {manifest.project}"
    if table == "facts" and not pc.all(pc.match_substring_regex(batch["fact_id"], "^[0-9a-f]{16}$")).as_py():
        return "a fact_id is not 16 hexadecimal digits"
    for field in batch.schema:
        column = batch[field.name]
        if (choices := _CHOICES.get((table, field.name))) and set(column.unique().to_pylist()) - set(choices):
            return f"{field.name} must be one of {', '.join(filter(None, choices))}"
        if pa.types.is_list(field.type) and field.name != "arguments" and _has_null(column.flatten()):
            return f"{field.name} has a null"
        if pa.types.is_timestamp(field.type) or (pa.types.is_integer(field.type) and not field.nullable):
            lowest, highest = _TIMES if pa.types.is_timestamp(field.type) else (0, LARGEST_COUNT)
            found = pc.min_max(column.cast(pa.int64())).as_py()
            if found["min"] is not None and not lowest <= found["min"] <= found["max"] <= highest:
                return f"{field.name} is out of range"
    return None


def _has_null(items: pa.Array) -> bool:
    if pa.types.is_struct(items.type):
        parts = (items, items.field("hash"), items.field("message"), items.field("files"))
        return any(part.null_count for part in parts) or _has_null(items.field("files").flatten())
    return bool(items.null_count)
