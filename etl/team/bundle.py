"""The bundle format: its tables, their columns, and the manifest that vouches for the files."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, Field, StringConstraints

FORMAT: Literal["transcript-facts"] = "transcript-facts"
VERSION = 1
MANIFEST = "manifest.json"

TYPES = {
    "text": "varchar",
    "texts": "varchar[]",
    "int": "bigint",
    "float": "double",
    "bool": "boolean",
    "time": "timestamptz",
    "commits": 'struct(hash varchar, message varchar, "timestamp" timestamptz, files varchar[])[]',
}
# name:type, where text is the default type and ! marks a column that is never null.
_TOKENS = "input_tokens:int! output_tokens:int! cache_write_tokens:int! cache_read_tokens:int! tokens_total:int!"
_COLUMNS = {
    "sessions": "project! session_id! root cwd branch title started_at:time ended_at:time version entrypoint",
    "usage": "project! response_id! session_id! entry_id thread task_id kind agent model ts:time branch"
    f" {_TOKENS} cache_write_1h_tokens:int! web_searches:int! speed geo service_tier stop_reason is_final:bool!"
    " reported_cost_usd:float cost_usd:float",
    "ledger": "project! id! kind! title! title_source! epic_id is_epic:bool! status! started_at:time completed_at:time"
    " last_active_at:time duration_seconds:int active_seconds:int! responses:int! unpriced_responses:int!"
    f" {_TOKENS} cost_usd:float booked_under iterations:int! files_changed:texts files_created:texts commits:commits"
    " branches:texts pull_requests:texts original_description acceptance_criteria spec_path approach_taken evaluation"
    " key_decisions:texts lessons_learned:texts sessions:texts! harness model models:texts verification!"
    " has_unbacked_test_claim:bool!",
    "knowledge": "project key! type! content! source! tags:texts! ts:time bead! confidence:float! basis! kind!"
    " evidence_count:int session_count:int confirmed_at:time paths:texts! entities:texts! sessions:texts!"
    " evidence_ids:texts!",
    "facts": "project! fact_id! predicate! subject object arguments:texts! confidence:float! rule session_id! ts:time",
    "messages": "project! message_id! session_id! author! kind! text! ts:time thread seq:int task_id action_id"
    " question",
    "actions": "project! action_id! session_id! tool! kind! input! outcome! output ts:time thread seq:int task_id path"
    " exit_code:int",
}
# Columns that a bundle of an earlier release lacks, and that are null for it.
_LATER_COLUMNS = {
    "sessions": "harness",
    "ledger": "outcome outcome_reason pull_request_number:int ticket approach_source",
}
TEXT_TABLES = ("messages", "actions")


class Column(NamedTuple):
    """`kind` is a key of TYPES."""

    name: str
    kind: str
    is_nullable: bool

    @classmethod
    def of(cls, described: str) -> "Column":
        name, _, kind = described.removesuffix("!").partition(":")
        return cls(name, kind or "text", not described.endswith("!"))

    def holding(self, value: str) -> str:
        """The SQL that selects a value as this column."""
        return f'({value})::{TYPES[self.kind]} as "{self.name}"'


SCHEMAS = {
    table: list(map(Column.of, f"user! {columns} {_LATER_COLUMNS.get(table, '')}".split()))
    for table, columns in _COLUMNS.items()
}
REQUIRED = {table: {Column.of(one).name for one in f"user {columns}".split()} for table, columns in _COLUMNS.items()}


class TableFile(BaseModel):
    rows: int
    sha256: str


class Manifest(BaseModel):
    """A bundle holds all that one store shares of `project`, or of every project where that is None."""

    format: Literal["transcript-facts"] = FORMAT
    version: int = VERSION
    user: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    store_id: Annotated[str, StringConstraints(pattern=r"^[a-z0-9-]{1,64}$")]
    created_at: Annotated[
        AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
    ]
    project: str | None
    with_text: bool
    redaction: int
    tables: dict[str, TableFile]

    @property
    def bundle_id(self) -> str:
        return hashlib.sha256(self.model_dump_json(include=_IDENTIFYING).encode()).hexdigest()[:16]


_IDENTIFYING = {"user", "store_id", "created_at", "project", "tables"}


def tables_of(with_text: bool) -> list[str]:
    return [table for table in SCHEMAS if with_text or table not in TEXT_TABLES]


def merged_schema(table: str) -> list[Column]:
    """The columns that a merge reads. The others are there for a warehouse, and a store works them out itself."""
    spare = {"usage": ("tokens_total", "cost_usd"), "facts": ("subject", "object")}.get(table, ())
    return [column for column in SCHEMAS[table] if column.name not in ("user", *spare)]


def table_file(folder: Path, table: str, store_id: str) -> Path:
    """Partitioned by store, so that many bundles copied into one folder are one data set."""
    return folder / table / f"store_id={store_id}" / "data.parquet"
