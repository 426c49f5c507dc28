"""Entries of the `knowledge` view, and finding one by its key."""

from datetime import datetime
from difflib import get_close_matches

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.errors import EtlError
from etl.resources import script
from etl.store.forgotten import retired
from etl.store.reading import column, rows
from etl.text import valid_text


class Entry(BaseModel):
    """One row of the `knowledge` view."""

    key: str
    type: str
    content: str
    source: str
    tags: list[str]
    ts: datetime | None
    bead: str
    project: str | None
    confidence: float
    status: str
    basis: str
    kind: str


_COLUMNS = ", ".join(Entry.model_fields)


def list_entries(con: DuckDBPyConnection, project: str | None, status: str) -> list[Entry]:
    """This store's own entries of a project (None: of all) with this status, oldest first."""
    found = rows(con, script("knowledge/entries").format(columns=_COLUMNS), {"status": status, "project": project})
    return [Entry(**row) for row in found]


def look_up(con: DuckDBPyConnection, key: str) -> Entry | None:
    """The entry that has, or once had, this key."""
    key = valid_text(key)
    found = rows(con, script("knowledge/named").format(columns=_COLUMNS), {"key": key, "retired": retired(key)})
    return Entry(**found[0]) if found else None


def find_entry(con: DuckDBPyConnection, key: str) -> Entry:
    """As `look_up`, but an unknown key is an error that suggests the nearest."""
    if entry := look_up(con, key):
        return entry
    near = get_close_matches(key, column(con, "select key from knowledge"), n=1)
    advice = f"did you mean {near[0]}?" if near else "`etl recall --all WORDS` finds keys"
    raise EtlError(f"no entry has the key {key!r}; {advice}")
