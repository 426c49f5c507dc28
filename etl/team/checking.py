"""Finding bundles, and checking each in full before any of it is merged."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import orjson
from duckdb import DuckDBPyConnection
from pydantic import ValidationError

from etl.config import describe_invalid
from etl.errors import EtlError
from etl.files import read_text
from etl.knowledge.vocabulary import TYPES
from etl.ledger.wording import OUTCOMES
from etl.memory import is_shortage
from etl.sql import among, literal, quoted
from etl.store.opening import in_memory
from etl.team.bundle import (
    FORMAT,
    MANIFEST,
    REQUIRED,
    SCHEMAS,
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
    ("ledger", "outcome"): OUTCOMES,
    ("ledger", "verification"): ("pass", "fail", "stale", "none"),
}
# What Python can show.
_TIMES = "timestamptz '0001-01-01 00:00:00+00' and timestamptz '9999-12-31 23:59:59.999999+00'"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @contextmanager
    def rows(self, con: DuckDBPyConnection, table: str) -> Iterator[str]:
        """A select of a table's rows, good for the block.

        It reads a private copy of the bytes that were hashed, since a shared folder can change at any time.
        """
        file, promised = table_file(self.folder, table, self.manifest.store_id), self.manifest.tables[table]
        name = self.name_of(table)
        if not os.path.isfile(file):
            raise EtlError(f"{name} is missing")
        with TemporaryDirectory(prefix="etl-") as scratch:
            try:
                with open(shutil.copyfile(file, Path(scratch, "data.parquet")), "rb") as copy:
                    digest = hashlib.file_digest(copy, "sha256").hexdigest()
            except OSError as error:
                raise EtlError(f"cannot read {name}: {error.strerror}") from error
            if digest != promised.sha256:
                raise EtlError(f"{name} is damaged: its checksum is not the manifest's")
            source = f"read_parquet({literal(copy.name)}, hive_partitioning = false)"
            sent = con.sql(f"from {source}").columns
            if missing := REQUIRED[table].difference(sent):
                raise EtlError(f"{name} has no column {min(missing)}")
            columns = (one.holding(quoted(one.name) if one.name in sent else "null") for one in merged_schema(table))
            yield f"select {', '.join(columns)} from {source}"

    def name_of(self, table: str) -> str:
        return table_file(Path(), table, self.manifest.store_id).as_posix()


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
    with in_memory(threads="1", temp_directory="") as con:
        for table in tables_of(bundle.manifest.with_text):
            if table not in bundle.manifest.tables:
                raise EtlError(f"{MANIFEST} lacks the table {table}")
            try:
                _check_table(con, bundle, table)
            except (duckdb.Error, ValueError) as error:
                if is_shortage(error):
                    raise
                raise EtlError(f"{bundle.name_of(table)} is damaged: {str(error).splitlines()[0]}") from error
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


def _check_table(con: DuckDBPyConnection, bundle: Bundle, table: str) -> None:
    faults, promised = dict(_faults(table, bundle.manifest)), bundle.manifest.tables[table].rows
    with bundle.rows(con, table) as rows:
        # The hash has every value read and cast.
        found = ", ".join(f"bool_or({condition})" for condition in faults.values())
        [(count, _, *are_found)] = con.execute(
            f"select count(*), max(hash(one)), {found} from ({rows}) as one"
        ).fetchall()
        if count != promised:
            raise EtlError(f"{bundle.name_of(table)} has {count:,} rows, not the manifest's {promised:,}")
        for fault in compress(faults, are_found):
            raise EtlError(f"the table {table} is damaged: {fault}")
        if table == "actions":  # DuckDB's own test of JSON is laxer than that of the parsers.
            inputs = con.execute(f"select input from ({rows})")
            for (text,) in iter(inputs.fetchone, None):
                orjson.loads(text)


def _faults(table: str, manifest: Manifest) -> Iterator[tuple[str, str]]:
    """What would break the store's views or belong to another project, each with the SQL that is true of such a row."""
    if manifest.project is not None:
        outside = f"project is distinct from {literal(manifest.project)}"
        yield f"it has rows outside the project {manifest.project}", outside
    if table == "facts":
        yield "a fact_id is not 16 hexadecimal digits", "not regexp_full_match(fact_id, '[0-9a-f]{16}')"
    for name, kind, is_nullable in merged_schema(table):
        column = quoted(name)
        if not is_nullable:
            yield f"{name} is null", f"{column} is null"
        if choices := _CHOICES.get((table, name)):
            yield f"{name} must be one of {', '.join(choices)}", f"not ({among(column, choices)})"
        if kind == "texts" and name != "arguments":
            yield f"{name} has a null", _has_null(column)
        if kind == "commits":
            is_bad = f"c.hash is null or c.message is null or c.files is null or {_has_null('c.files')}"
            yield f"{name} has a null", f"len(list_filter({column}, lambda c: {is_bad})) > 0"
            is_bad = f"c.timestamp not between {_TIMES}"
            yield f"{name} has a time out of range", f"len(list_filter({column}, lambda c: {is_bad})) > 0"
        if kind == "float":
            yield f"{name} is no finite number", f"not isfinite({column})"
        if kind == "time":
            yield f"{name} is out of range", f"{column} not between {_TIMES}"
        if kind == "int" and not is_nullable:
            yield f"{name} is out of range", f"{column} not between 0 and {LARGEST_COUNT}"


def _has_null(items: str) -> str:
    return f"list_count({items}) < len({items})"
