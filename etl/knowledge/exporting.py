"""Writing a project's active entries to knowledge.jsonl, beside the lines of people and other tools."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout
from pydantic import BaseModel

from etl.engine.reading import connect
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.files import write_atomic
from etl.knowledge.entries import Entry, list_entries
from etl.knowledge.lines import format_line, key_of, line_hash, parse_line
from etl.knowledge.sharedfile import Lines, SharedFile, appended, locate, read_lines, rewrite
from etl.periods import now
from etl.projects import project_of, repository
from etl.read.redact import redact
from etl.resources import script
from etl.store import bulk
from etl.store.paths import locate as locate_store
from etl.store.reading import column
from etl.store.scope import select_project

_LOCK_WAIT_SECONDS = 120


class Exported(BaseModel):
    """What an export did to one file."""

    path: Path
    project: str | None
    active: int
    added: int
    updated: int
    removed: int
    archived: int


@dataclass
class _Stock:
    """What the store knows that bears on one file."""

    active: dict[str, Entry]
    names: dict[str, list[str]]  # An entry's key -> every key that it may have in a file.
    written: dict[str, str]  # The hash of a line of ours -> the present key of its entry.
    withdrawn: set[str]


def export_knowledge(
    out: str | Path | None = None,
    *,
    db: str | Path | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> list[Exported]:
    """Bring the project's knowledge.jsonl, or `out`, up to date.

    With `all_projects` and no `out`, every project whose folder still exists gets its own file.
    """
    with connect(db) as con:
        chosen = select_project(con, project, all_projects)
        if out is not None:
            targets = [(chosen, SharedFile.at(Path(out).expanduser()))]
        elif all_projects:
            targets = [(name, locate(root)) for name, root in sorted(_roots(con).items())]
        elif chosen is None:
            raise EtlError(
                "this folder is in no repository; choose one with --project DIR, write one file with --out FILE, "
                "or give every project its own with --all-projects"
            )
        else:
            targets = [(chosen, locate(_root_of(con, project or ".", chosen)))]
    side = locate_store(db).side
    side.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with FileLock(side / "knowledge-export.lock", timeout=_LOCK_WAIT_SECONDS):
            results = [_export(db, name, target) for name, target in targets]
    except Timeout as error:
        raise EtlError("another `etl export knowledge` is still running; try again when it has finished") from error
    if out is not None and not results[0].path.exists():
        write_atomic(results[0].path, b"")
    return results


def active_entries(
    *, db: str | Path | None = None, project: str | Path | None = None, all_projects: bool = False
) -> list[Entry]:
    with connect(db) as con:
        return list_entries(con, select_project(con, project, all_projects), "active")


def bead_comment(entry: Entry) -> str:
    """The shell command that puts the entry on its bead."""
    text = "".join(char if char.isprintable() else " " for char in redact(entry.content))
    end_of_options = ["--"] if entry.bead.startswith("-") else []
    return shlex.join(["bd", "comments", "add", *end_of_options, entry.bead, f"{entry.type.upper()}: {text}"])


def _root_of(con: DuckDBPyConnection, folder: str | Path, project: str) -> Path:
    if Path(folder).expanduser().is_dir():
        found = repository(Path(folder).expanduser())
        return found.worktree if found else Path(folder).expanduser()
    if root := _roots(con).get(project):
        return root
    raise EtlError(f"{project} has no folder on this machine; name a file with --out, or print with --out -")


def _roots(con: DuckDBPyConnection) -> dict[str, Path]:
    """Each project's latest checkout that is still on this machine and still that project."""
    roots: dict[str, Path] = {}
    for name, root in con.execute(script("projects/roots"), {"project": None}).fetchall():
        if name not in roots and root and os.path.isabs(root) and os.path.isdir(root) and project_of(root) == name:
            roots[name] = Path(root)
    return roots


def _take_stock(con: DuckDBPyConnection, project: str | None) -> _Stock:
    names = dict(con.execute("select key, list(name) from entry_names group by key").fetchall())
    written = con.execute(script("knowledge/written")).fetchall()
    withdrawn = column(con, "select key from knowledge where status in ('rejected', 'superseded', 'stale')")
    active = {entry.key: entry for entry in list_entries(con, project, "active")}
    # The lines of a forgotten entry have lost their key.
    return _Stock(active, names, dict(written), {"", *withdrawn})


def _export(db: str | Path | None, project: str | None, target: SharedFile) -> Exported:
    with connect(db) as con:
        stock = _take_stock(con, project)
    archived = target.rotate()  # First, so that a rotation that was cut short finds its lines as it left them.
    present = [*read_lines(target.archive), *read_lines(target.path)]
    replacements = _replacements(present, stock)
    additions = _missing(present, stock)

    # Lines are recorded in the store before they are written to the file. A crash then leaves a record without a line,
    # which is harmless. The other order would leave a line that no later export knows as ours to remove.
    _record(db, [*additions, *(entry for entry in replacements.values() if entry)], stock)

    def revised(lines: Lines) -> Lines:
        return [new for line in lines if (new := _revise(line, replacements))]

    def extended(lines: Lines) -> Lines:
        keys = set(map(key_of, lines))
        end = b"\r\n" if lines and lines[0].endswith(b"\r\n") else b"\n"
        return appended(revised(lines), [format_line(entry) + end for entry in additions if entry.key not in keys])

    rewrite(target.archive, revised)
    rewrite(target.path, extended)
    removed = sum(entry is None for entry in replacements.values())
    return Exported(
        path=target.path,
        project=project,
        active=len(stock.active),
        added=len(additions),
        updated=len(replacements) - removed,
        removed=removed,
        archived=archived + target.rotate(),
    )


def _replacements(present: Lines, stock: _Stock) -> dict[str, Entry | None]:
    """Our lines that are out of date, by hash: None takes one out, an entry is its new wording."""
    changes: dict[str, Entry | None] = {}
    keys = set(map(key_of, present))
    for line in present:
        key = stock.written.get(line_hash(line))
        if key in stock.withdrawn:
            changes[line_hash(line)] = None
        elif key in stock.active:
            entry, fields = stock.active[key], parse_line(line) or {}
            if fields.get("key") != key:
                # Two entries have merged, or one has changed its type.
                changes[line_hash(line)] = None if key in keys else entry
                keys.add(key)
            elif fields.get("content") != redact(entry.content):
                changes[line_hash(line)] = entry
    return changes


def _missing(present: Lines, stock: _Stock) -> list[Entry]:
    keys = set(map(key_of, present))
    contents = {
        str((parse_line(line) or {}).get("content")) for line in present if line_hash(line) not in stock.written
    }
    return [
        entry
        for key, entry in stock.active.items()
        if keys.isdisjoint(stock.names.get(key, ())) and entry.content not in contents
    ]


def _revise(line: bytes, replacements: dict[str, Entry | None]) -> bytes:
    if line_hash(line) not in replacements:
        return line
    entry = replacements[line_hash(line)]
    return format_line(entry) + line[len(line.rstrip(b"\r\n")) :] if entry else b""


def _record(db: str | Path | None, entries: list[Entry], stock: _Stock) -> None:
    moment = now()
    records = [
        {"line_hash": digest, "project": entry.project, "key": entry.key, "exported_at": moment}
        for entry in entries
        if (digest := line_hash(format_line(entry))) not in stock.written
    ]
    if records:
        with updating(db) as change:
            bulk.insert(change.con, "added.exported_lines", records)
