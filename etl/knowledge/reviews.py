"""Accepting, rejecting and editing entries, for good."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from etl.engine.reading import connect
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.knowledge.entries import Entry, find_entry, list_entries
from etl.knowledge.vocabulary import TYPES
from etl.knowledge.wording import check_choice, entry_text
from etl.periods import now
from etl.resources import script
from etl.store.scope import select_project

Verdict = Literal["accepted", "rejected"]


class Doubtful(Entry):
    """An entry that would be stale, had a person not said or accepted it."""

    doubt: str


def to_review(
    keys: Iterable[str] = (),
    status: str = "candidate",
    *,
    db: str | Path | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> list[Entry]:
    """The entries with these keys, or without any, the project's entries with this status or doubtful, surest first."""
    with connect(db) as con:
        if named := [find_entry(con, key) for key in keys]:
            return named
        is_doubtful = status == "doubtful"
        entries = list_entries(con, select_project(con, project, all_projects), "active" if is_doubtful else status)
        if is_doubtful:
            doubts = dict(con.execute("select key, reason from knowledge_doubts").fetchall())
            entries = [Doubtful(**dict(entry), doubt=doubts[entry.key]) for entry in entries if entry.key in doubts]
    return sorted(entries, key=lambda entry: -entry.confidence)


def review(
    keys: str | Iterable[str],
    verdict: Verdict = "accepted",
    *,
    content: str | None = None,
    type: str | None = None,
    db: str | Path | None = None,
) -> list[Entry]:
    """Accept or reject the entries, with new `content` or a new `type` if given, and return them as they are now.

    Nothing changes unless every key is known.
    """
    check_choice("verdict", verdict, ("accepted", "rejected"))
    check_choice("type", type, TYPES)
    edit = {"content": None if content is None else entry_text(content), "type": type}
    with connect(db) as con:
        entries = [find_entry(con, key) for key in ([keys] if isinstance(keys, str) else keys)]
    with updating(db) as change:
        for entry in entries:
            values = {"key": entry.key, "verdict": verdict, "now": now(), **edit}
            if change.con.execute(script("knowledge/review"), values).fetchall() == [(0,)]:
                raise EtlError(f"{entry.key} was merged from a teammate, and only its author can review it")
            change.touch(entry.project)
    with connect(db) as con:
        return [find_entry(con, entry.key) for entry in entries]
