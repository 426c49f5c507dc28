"""Taking out of an existing archive what a newer redaction finds, and seeing that no bytes of it remain."""

import re

import orjson
from duckdb import DuckDBPyConnection

from etl.packing import packed
from etl.read import redact
from etl.resources import script
from etl.store import bulk
from etl.store.forgotten import retired
from etl.store.migrations import set_setting, setting

PAGE = 5000
# A key is made of its entry's first words, so it may spell a secret.
KEY_COLUMNS = (
    ("added.knowledge_keys", "key"),
    ("added.feedback", "key"),
    ("added.exported_lines", "key"),
    ("added.notes", "file_key"),
    ("teammates.knowledge", "key"),
    ("teammates.knowledge", "sent_key"),
)
_WORD = re.compile(r"[a-z0-9]{5,}")


def scrub(con: DuckDBPyConnection) -> None:
    """Redact the durable tables again, if they were written under an earlier version of the patterns."""
    version = setting(con, "redaction")
    if version is not None and int(version) >= redact.VERSION:
        return
    con.begin()
    if version is not None:
        removed: set[str] = set()
        for schema, table, column, is_json in con.execute(script("store/texts")).fetchall():
            removed |= _scrub_column(con, f'{schema}."{table}"', f'"{column}"', is_json)
        _retire_keys(con, removed)
        con.execute("delete from archived.settings where name = 'fingerprint'")
        note_remains(con)
    set_setting(con, "redaction", str(redact.VERSION))
    con.commit()


def _scrub_column(con: DuckDBPyConnection, table: str, column: str, is_json: bool) -> set[str]:
    """Returns the words that went. A list of texts is scrubbed as JSON."""
    removed: set[str] = set()
    read, scrubbed = (f"{column}::json", "scrubbed::json") if is_json else (column, "scrubbed")
    # Row ids have gaps: until the commit, a row whose list was updated has one in the quadrillions.
    for (start,) in con.execute(f"select distinct rowid - rowid % {PAGE} from {table} order by all").fetchall():
        page = f"select rowid, {read} from {table} where rowid between ? and ? and {column} is not null"
        changed = []
        for place, text in con.execute(page, [start, start + PAGE - 1]).fetchall():
            new = redact.redact_json(orjson.loads(text)) if is_json else redact.redact(text)
            if new != text:
                changed.append((place, new))
                removed |= set(_WORD.findall(text.lower())) - set(_WORD.findall(new.lower()))
        if changed:
            with bulk.staged(con, "changed", packed({"row_place": "bigint", "scrubbed": "varchar"}, changed)):
                con.execute(f"update {table} as old set {column} = {scrubbed} from changed where old.rowid = row_place")
    return removed


def _retire_keys(con: DuckDBPyConnection, words: set[str]) -> None:
    """Replace the keys that spell a removed word.

    The replacement has no type, which makes it an alias: it still leads to its entry, and the entry gets a new key.
    """
    for table, column in KEY_COLUMNS:
        untyped = ", type = ''" if table == "added.knowledge_keys" else ""
        for (key,) in con.execute(f"select distinct {column} from {table} where {column} is not null").fetchall():
            if not words.isdisjoint(key.split("-")[1:]):
                con.execute(f"update {table} set {column} = ?{untyped} where {column} = ?", [retired(key), key])


def note_remains(con: DuckDBPyConnection) -> None:
    """Deleted rows stay in the file's bytes. This has the file written anew when it closes, or after a kill."""
    set_setting(con, "remains", "some")


def has_remains(con: DuckDBPyConnection) -> bool:
    return setting(con, "remains") is not None


def clear_remains(con: DuckDBPyConnection) -> None:
    con.execute("delete from archived.settings where name = 'remains'")
