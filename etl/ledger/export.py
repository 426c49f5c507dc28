"""The ledger as files to commit: an index, a page for each entry and a page for each epic."""

import hashlib
import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel

from etl.errors import EtlError
from etl.files import read_text, write_atomic
from etl.ledger.entries import Entry
from etl.ledger.pages import Fields, entry_page, epic_page, front_matter
from etl.ledger.reading import current_store
from etl.projects import repository
from etl.read.redact import redact, redact_json
from etl.store.paths import PathLike
from etl.store.reading import rows
from etl.store.scope import select_project
from etl.text import to_json

_PLAIN_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[a-z0-9][a-z0-9_.-]{0,99}", re.I | re.ASCII)
_INDEXED = ("id", "title", "epic_id", "completed_at", "cost_usd", "tokens_total")
_COUNTED = ("sessions", "files_changed", "commits")

Key = tuple[str | None, str]


class ExportedFolder(BaseModel):
    path: Path
    entries: int
    epics: int
    files_written: int
    files_removed: int


class LedgerExport(BaseModel):
    """`skipped` are the projects whose folder is not on this disk."""

    folders: list[ExportedFolder]
    skipped: list[str]


def export_ledger(
    out: PathLike | None = None,
    *,
    with_cost: bool = True,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> LedgerExport:
    """Write to `out`, else to `.etl/ledger` in each chosen project. The same ledger always gives the same bytes."""
    with current_store(db) as con:
        chosen = select_project(con, project, all_projects)
        wanted = {"project": chosen}
        found = rows(con, "from local_ledger where $project is null or project = $project order by id, project", wanted)
        titles = dict(con.execute("select (project, id), title from beads").fetchall())
        summaries = dict(con.execute("select (project, epic_id), summary from epic_summaries").fetchall())
        places = con.execute(
            "select project, root, list(session_id) from local_sessions group by all order by 2"
        ).fetchall()
    if not found and out is None:
        raise EtlError(f"the ledger has no entries{f' for {chosen}' if chosen else ''}; load transcripts with: etl run")
    homes = {name: Path(root) for name, root, _ in places if root and os.path.isabs(root) and os.path.isdir(root)}
    here = repository(project or ".")
    if chosen and (here or project) and os.path.isdir(project or "."):
        homes[chosen] = here.worktree if here else Path(project or ".")
    by_folder: defaultdict[Path, list[Fields]] = defaultdict(list)
    skipped = set()
    left_out = {"user"} if with_cost else {"user", "cost_usd", "unpriced_responses", "client_priced_responses"}
    if out is not None:
        by_folder[Path(out).expanduser()] = []
    for row in found:
        if out is None and row["project"] not in homes:
            skipped.add(row["project"] or "(no project)")
            continue
        entry = Entry.model_validate(row).model_dump(exclude=left_out)
        folder = Path(out).expanduser() if out is not None else homes[row["project"]] / ".etl" / "ledger"
        by_folder[folder].append(orjson.loads(redact_json(orjson.loads(to_json(entry)))) | {"project": row["project"]})
    if not by_folder:
        which = f"the folder of {chosen} is not" if chosen else "no project's folder is"
        raise EtlError(f"{which} on this disk; say where to write with --out DIR")
    sessions = {session for _, _, own in places for session in own}
    folders = [
        _Folder(folder, with_cost).write(entries, titles, summaries, sessions) for folder, entries in by_folder.items()
    ]
    return LedgerExport(folders=folders, skipped=sorted(skipped))


def file_names(keys: list[Key]) -> dict[Key, str]:
    """`ID.md` where that is safe on every file system and unique; else a plain form of the id, with a hash."""
    uses = Counter(id.casefold() for _, id in keys)
    names = {}
    for project, id in keys:
        name, is_shared = id, uses[id.casefold()] > 1
        if is_shared or not _PLAIN_NAME.fullmatch(id):
            digest = hashlib.sha256(f"{project if is_shared else ''}\n{id}".encode()).hexdigest()[:8]
            name = f"{re.sub(r'[^A-Za-z0-9]+', '-', id).strip('-')[:80] or 'entry'}-{digest}"
        names[project, id] = f"{name}.md"
    return names


class _Folder:
    def __init__(self, path: Path, with_cost: bool) -> None:
        self.path, self.with_cost = path, with_cost
        self.written = self.removed = 0
        for inner in (path / "by-task", path / "by-epic"):
            if inner.is_symlink():
                raise EtlError(f"{inner} is a symbolic link, and pages stay inside {path}; remove the link")

    def write(
        self, entries: list[Fields], titles: dict[Key, str | None], summaries: dict[Key, str], sessions: set[str]
    ) -> ExportedFolder:
        names = file_names([(entry["project"], entry["id"]) for entry in entries])
        is_mixed = len({project for project, _ in names}) > 1
        parents = {(entry["project"], entry["epic_id"]) for entry in entries}
        epics: defaultdict[Key, list[tuple[Fields, str]]] = defaultdict(list)
        for entry in entries:
            key = project, id = entry["project"], entry["id"]
            if not is_mixed:
                del entry["project"]  # It may be a path, which differs between two checkouts.
            self._put(f"by-task/{names[key]}", entry_page(entry))
            if entry["epic_id"] or entry["is_epic"] or key in parents:
                epics[project, entry["epic_id"] or id].append((entry, names[key]))
        epic_names = file_names(list(epics))
        for key, members in epics.items():
            page = epic_page(key[1], redact(titles.get(key) or key[1]), summaries.get(key, ""), members)
            self._put(f"by-epic/{epic_names[key]}", page)
        self._sweep("by-epic", set(epic_names.values()), sessions)
        others = self._sweep("by-task", set(names.values()), sessions)
        index = sorted((self._index_line(entry) for entry in [*entries, *others]), key=lambda line: str(line["id"]))
        self._put("index.jsonl", "".join(to_json(line) + "\n" for line in index))
        counts = {"files_written": self.written, "files_removed": self.removed}
        return ExportedFolder(path=self.path, entries=len(entries), epics=len(epics), **counts)

    def _put(self, name: str, text: str) -> None:
        file = self.path / name
        if file.is_symlink():
            file.unlink()
        if not file.is_file() or file.read_bytes() != text.encode():
            write_atomic(file, text)
            self.written += 1

    def _sweep(self, folder: str, current: set[str], sessions: set[str]) -> list[Fields]:
        """Remove pages whose work now lies in other entries. Return those of other stores, such as a teammate's."""
        others = []
        for file in sorted((self.path / folder).glob("*.md")):
            try:
                fields = None if file.name in current or file.is_symlink() else front_matter(read_text(file))
            except EtlError:
                continue
            if fields is None or not all(isinstance(fields.get(name, []), list) for name in _COUNTED):
                continue
            if fields.get("sessions") and sessions.issuperset(map(str, fields["sessions"])):
                file.unlink()
                self.removed += 1
            else:
                others.append(fields)
        return others

    def _index_line(self, entry: Fields) -> dict[str, Any]:
        line = {name: entry.get(name) for name in _INDEXED if self.with_cost or name != "cost_usd"}
        if self.with_cost and entry.get("client_priced_responses"):
            line["client_priced_responses"] = entry["client_priced_responses"]
        line |= {"files_count": len(entry.get("files_changed", [])), "commits_count": len(entry.get("commits", []))}
        return line | {name: entry.get(name) for name in ("spec_path", "project") if name != "project" or name in entry}
