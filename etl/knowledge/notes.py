"""Adding an entry by hand."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from etl.engine.reading import connect
from etl.engine.updates import updating
from etl.knowledge.entries import Entry, find_entry
from etl.knowledge.vocabulary import KINDS, SOURCES, TYPES
from etl.knowledge.wording import check_choice, clean, clean_tags, entry_text
from etl.periods import now
from etl.store import bulk
from etl.store.reading import column
from etl.store.scope import select_project


def remember(
    text: str,
    type: str = "learned",
    kind: str | None = None,
    *,
    tags: Iterable[str] = (),
    bead: str = "",
    source: str = "user",
    db: str | Path | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> Entry:
    """Add an active entry, and return it as the `knowledge` view has it, merged with any near-duplicate.

    It belongs to the repository of `project` or of the working directory. Outside a repository, or with
    `all_projects`, it belongs to every project.
    """
    check_choice("type", type, TYPES)
    check_choice("kind", kind, KINDS)
    check_choice("source", source, SOURCES)
    content = entry_text(text)
    with updating(db) as change:
        owner = select_project(change.con, project, all_projects)
        identity = note_id(owner, "remember", source, content)
        change.con.execute("delete from added.notes where note_id = ?", [identity])
        note = {
            "note_id": identity,
            "project": owner,
            "origin": "remember",
            "type": type,
            "kind": kind,
            "content": content,
            "source": source,
            "tags": clean_tags(tags),
            "bead": clean(bead),
            "ts": now(),
        }
        bulk.insert(change.con, "added.notes", [note])
        change.touch(owner)
    with connect(db) as con:
        query = "select key from entry_keys join entry_claims using (entry_id) where claim_id = ? and is_current"
        [key] = column(con, query, [identity])
        return find_entry(con, key)


def note_id(*parts: str | None) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
