"""Taking existing knowledge.jsonl files and their archives into the store."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.engine.updates import updating
from etl.errors import EtlError
from etl.files import encoding_of
from etl.knowledge.lines import line_hash, parse_line
from etl.knowledge.notes import note_id
from etl.knowledge.sharedfile import read_bytes
from etl.knowledge.vocabulary import KINDS, LONGEST_ENTRY, SOURCES, TYPES
from etl.knowledge.wording import clean, clean_tags
from etl.periods import in_utc, now
from etl.projects import repository
from etl.store import bulk, forgotten
from etl.store.reading import column
from etl.store.scope import select_project

_LONGEST_KEY = 200
_LATEST_SECOND = 32_503_680_000  # The year 3000: a larger number counts in a smaller unit.

Note = dict[str, Any]


class Skipped(BaseModel):
    file: Path
    line: int
    reason: str


class Imported(BaseModel):
    """What an import did. Blank lines count as nothing."""

    project: str | None
    added: int = 0
    updated: int = 0
    known: int = 0
    shortened: int = 0
    skipped: list[Skipped] = []


class _UnusableError(Exception):
    pass


def import_knowledge(
    files: str | Path | Iterable[str | Path],
    *,
    db: str | Path | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> Imported:
    """Add the lines of knowledge.jsonl files as active entries, under the keys that they have.

    They belong to `project`; else to the repository whose memory folder holds the first file; else to that of
    the working directory; else, or with `all_projects`, to every project.
    """
    paths = [Path(file).expanduser().absolute() for file in ([files] if isinstance(files, str | Path) else files)]
    notes, skipped = read_notes(paths)
    if skipped and not notes:
        first = skipped[0]
        raise EtlError(
            f"no entry to import ({first.file}:{first.line}: {first.reason}); "
            'each line should be a JSON object with a "content"'
        )
    if project is None and paths and paths[0].parts[-3:-1] in {(".beads", "memory"), (".lavra", "memory")}:
        project = paths[0].parents[2] if repository(paths[0].parents[2]) else None
    with updating(db) as change:
        result = Imported(project=select_project(change.con, project, all_projects), skipped=skipped)
        if _store(change.con, notes, result):
            change.touch(result.project)
    return result


def read_notes(paths: list[Path]) -> tuple[dict[str, Note], list[Skipped]]:
    """The files' notes by their identity, and the lines that gave none."""
    notes: dict[str, Note] = {}
    return notes, [loss for path in paths for loss in _read_into(notes, path)]


def _read_into(notes: dict[str, Note], path: Path) -> list[Skipped]:
    data = read_bytes(path)
    encoding = encoding_of(data)
    # Many tools append to such a file, so a line in another encoding is skipped and the rest is read.
    text = data.decode(encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")
    skipped = []
    for number, line in enumerate(_lines(text), start=1):
        line = line.strip(" \t\r\0\ufeff").removesuffix(",")
        if not line:
            continue
        try:
            note: Note = _note(line) | {"file": clean(str(path)), "line": number}
        except _UnusableError as error:
            skipped.append(Skipped(file=path, line=number, reason=str(error)))
            continue
        identity = note["file_key"] or note["content"]
        if (other := notes.get(identity)) and other["content"] != note["content"]:
            # Tools that cut keys short give one key to different entries, and both are worth keeping.
            identity, note["file_key"] = note["content"], None
        if identity in notes:
            skipped.append(Skipped(file=path, line=number, reason=f"repeats line {notes[identity]['line']}"))
        else:
            notes[identity] = note
    return skipped


def _lines(text: str) -> list[str]:
    """The lines of a file. If it is one JSON array, as `jq -s` writes, its items stand for them."""
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return [json.dumps(item) for item in json.loads(text, strict=False)]
    return text.split("\n" if "\n" in text else "\r")


def _note(line: str) -> Note:
    if re.search("[\udc80-\udcff]", line):
        raise _UnusableError("not UTF-8 text")
    fields = parse_line(line)
    if fields is None:
        raise _UnusableError("not a JSON object")
    if isinstance(fields.get("content"), str) and "content" in (inner := parse_line(fields["content"]) or {}):
        fields |= inner  # A whole entry, logged again as the content of another.
    content = clean(fields["content"]) if isinstance(fields.get("content"), str) else ""
    if not content:
        raise _UnusableError('no text in "content"')
    label, source, key = (_text(fields.get(name)) for name in ("type", "source", "key"))
    label = label.lower()
    tags = fields.get("tags")
    tags = tags.split(",") if isinstance(tags, str) else tags if isinstance(tags, list) else []
    return {
        "origin": "import",
        "type": label if label in TYPES else "learned",
        "kind": label if label in KINDS else None,
        "content": content,
        "source": source.lower() if source.lower() in SOURCES else "agent",
        "tags": clean_tags([*([] if label in TYPES else [label]), *map(_text, tags)]),
        "bead": _text(fields.get("bead"))[:_LONGEST_KEY],
        "ts": _moment(fields.get("ts")),
        "file_key": key if 0 < len(key) <= _LONGEST_KEY and key.isprintable() else None,
        "line_hash": line_hash(line.encode(errors="replace")),
    }


def _text(value: object) -> str:
    return clean(str(value)) if isinstance(value, str | int) and not isinstance(value, bool) else ""


def _moment(value: object) -> datetime | None:
    """Unix seconds, milliseconds or ISO 8601, in UTC without a zone."""
    try:
        if isinstance(value, str) and not re.fullmatch(r"\s*\d+(\.\d*)?\s*", value):
            return in_utc(datetime.fromisoformat(value.strip()))
        if isinstance(value, str | int | float) and not isinstance(value, bool) and (seconds := float(value)) >= 0:
            return in_utc(datetime.fromtimestamp(seconds / 1000 if seconds > _LATEST_SECOND else seconds, UTC))
    except (ValueError, OverflowError, OSError):
        pass
    return None


def _store(con: DuckDBPyConnection, notes: dict[str, Note], result: Imported) -> bool:
    in_project = "where project is null or project = ?"
    ours = set(column(con, f"select line_hash from added.exported_lines {in_project}", [result.project]))
    entries = set(con.execute(f"select key, content from local_knowledge {in_project}", [result.project]).fetchall())
    stored = dict(con.execute("select note_id, (content, ts) from added.notes").fetchall())
    gone = forgotten.among(con, [note_id(result.project, "import", identity) for identity in notes])
    fresh, moment = [], now()
    for identity, note in notes.items():
        note |= {"note_id": note_id(result.project, "import", identity), "project": result.project}
        before = stored.get(note["note_id"])
        is_stale = before and (before[0] == note["content"] or (note["ts"] and note["ts"] < before[1]))
        is_settled = is_stale or note["note_id"] in gone
        if note.pop("line_hash") in ours or is_settled or (note["file_key"], note["content"]) in entries:
            result.known += 1
            continue
        fresh.append(note | {"ts": note["ts"] or moment})
        result.updated += before is not None
        result.added += before is None
        result.shortened += len(note["content"]) > LONGEST_ENTRY
    con.execute(
        "delete from added.notes where note_id in (select unnest(?::text[]))",
        [[note["note_id"] for note in fresh if note["note_id"] in stored]],
    )
    bulk.insert(con, "added.notes", fresh)
    return bool(fresh)
