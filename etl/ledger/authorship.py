"""Which session wrote a file or a line: git names the line's commit, and the recorded edits are matched against it."""

import os
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.errors import EtlError
from etl.files import read_text
from etl.ledger.line_history import Origin, origins
from etl.ledger.reading import current_store
from etl.projects import plain_path, repository
from etl.read.redact import redact
from etl.read.repository.lines import line_hash
from etl.resources import script
from etl.store.paths import PathLike
from etl.store.reading import Row, column, rows
from etl.store.scope import select_project

_DISTINCT_LENGTH = 12  # A shorter line, such as `return None`, could have come from anywhere.
_ROUNDING = timedelta(seconds=2)  # Git keeps whole seconds.


class Source(BaseModel):
    """The edits that one request led to. `action_id` and `ts` are those of the last.

    `is_recorded` is false where no transcript has the line, and its commit points to a shell command or a subagent.
    """

    ts: datetime | None
    session_id: str
    action_id: str
    prompt: str | None
    entry_id: str
    entry_title: str | None
    project: str | None
    path: str
    edits: int
    is_recorded: bool = True


class Blame(BaseModel):
    """`sources` are newest first, and a line has at most one. When there is none, `reason` says why.

    `commit` is the hash of the commit that gave the line, if it is committed.
    """

    path: str
    line: int | None
    text: str | None
    is_known: bool
    reason: str | None
    sources: list[Source]
    commit: str | None = None


def blame(
    file: PathLike,
    line: int | None = None,
    *,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> Blame:
    """`file` may end in `:LINE`. It need not exist, unless a line is asked for."""
    name = os.fspath(file)
    if line is None and not os.path.exists(name) and (numbered := re.fullmatch(r"(.+):(\d{1,9})", name)):
        name, line = numbered[1], int(numbered[2])
    path = Path(plain_path(name))
    if project is not None and not path.exists():
        path = Path(project, path)
    if path.is_dir():
        raise EtlError(f"{name} is a folder; give a file")
    given, real = Path(os.path.abspath(path)), Path(os.path.realpath(path))
    home = repository(real)
    is_loose = not path.exists()
    relative = real.relative_to(home.worktree).as_posix() if home else Path(plain_path(name)).as_posix()
    with current_store(db) as con:
        chosen = select_project(con, project or (home.worktree if home else None), all_projects)
        names = {"given": given.as_posix(), "real": real.as_posix(), "relative": relative, "is_loose": is_loose}
        edits = rows(con, script("ledger/edits"), {"project": chosen, **names})
        text, commit, reason = None, None, None if edits else "no recorded edit changed this file"
        if line is not None and is_loose:
            reason, edits = reason or "the file is not on this disk, so its lines cannot be matched", []
        elif line is not None:
            written = _lines_of(path, line)
            # The archive is redacted, so the file must be too if the two are to match.
            lines = [redact(one) for one in written]
            history = origins(home.worktree, relative, written, line - 1) if home else ()
            text = lines[line - 1]
            commit, edits = _line_authors(con, {"project": chosen, **names}, history, edits, lines, line - 1)
            reason = None if edits else reason or "no recorded edit wrote this line as it stands"
        titles = _titles(con, {(edit["project"], edit["entry_id"]) for edit in edits}) if edits else {}
    sources: dict[tuple[Any, ...], Source] = {}
    for edit in edits:
        source = Source(**edit, entry_title=titles.get((edit["project"], edit["entry_id"])), edits=0)
        sources.setdefault((edit["session_id"], edit["task_id"], edit["entry_id"], edit["path"]), source).edits += 1
    found = list(sources.values())
    return Blame(path=name, line=line, text=text, is_known=bool(edits), reason=reason, sources=found, commit=commit)


def _titles(con: DuckDBPyConnection, entries: set[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The entries' titles. `local_ledger` is five times slower than `entry_wording`, so it is only the fallback."""
    found = dict(con.execute("select (project, id), title.text from entry_wording").fetchall())
    if all(map(found.get, entries)):
        return found
    return dict(con.execute("select (project, id), title from local_ledger").fetchall())


def _lines_of(path: Path, line: int) -> list[str]:
    lines = read_text(path).removesuffix("\n").split("\n")
    if not 1 <= line <= len(lines):
        raise EtlError(f"{path} has lines 1 to {len(lines)}, not {line}")
    return lines


def _line_authors(
    con: DuckDBPyConnection, asked: Row, history: Iterable[Origin], edits: list[Row], lines: list[str], at: int
) -> tuple[str | None, list[Row]]:
    """The line's commit, and the edit that wrote the line.

    An edit that is in that commit is preferred, then an earlier edit that is in no commit.
    """
    commit, hashed = None, line_hash(lines[at])
    for origin in history:
        commit = commit or origin.hash
        file = {"project": asked["project"], "relative": asked["relative"], "name": origin.path.rpartition("/")[2]}
        held = rows(con, script("ledger/held"), {"hash": origin.hash, **file})
        if origin.path != asked["relative"]:
            edits = rows(con, script("ledger/edits"), asked | {"relative": origin.path})
        taken = set(column(con, "select action from commit_edits"))
        before = origin.committed_at + _ROUNDING
        held, loose = (
            [edit for edit in some if (edit["ts"] or datetime.min) <= before]
            for some in (held, [edit for edit in edits if edit["action_id"] not in taken])
        )
        found = (
            _authors(held, lines, at)
            or [edit for edit in held if hashed in edit["added"]]
            or _authors(loose, lines, at)
            or [edit for edit in (*held, *loose) if _has_reflowed(edit, lines[at])]
            or [edit for edit in (*held, *loose) if _has_reworded(edit, lines[at])]
            or [edit for edit in held if _has_indented(edit, lines[at])]
            or rows(con, script("ledger/unseen"), {"hash": origin.hash, "before": before, **file})
        )
        if found or held:
            return origin.hash, found[:1]
    return commit, [] if commit else _authors(edits, lines, at)


def _has_reflowed(edit: Row, line: str) -> bool:
    """Whether the edit wrote this text, which a formatter then broke into other lines."""
    text, old, new = (
        re.sub(r"[(),;]", "", _plain(one)) for one in (line, *map("".join, zip(("", ""), *edit["hunks"], strict=True)))
    )
    return len(text) >= 2 * _DISTINCT_LENGTH and text in new and text not in old


def _has_reworded(edit: Row, line: str) -> bool:
    """Whether the edit wrote much of this line, as one that replaces a phrase all over a file does."""
    text = _plain(line)
    return any(
        len(new) >= max(_DISTINCT_LENGTH, len(text) / 2) and new in text and new not in old
        for old, new in (map(_plain, hunk) for hunk in edit["hunks"])
        if old
    )


def _has_indented(edit: Row, line: str) -> bool:
    """Whether the edit only indented the line, which git counts as a change."""
    return len(_plain(line)) >= _DISTINCT_LENGTH and any(
        line in new.splitlines() and line not in old.splitlines() and _plain(line) in _plain(old)
        for old, new in edit["hunks"]
    )


def _authors(edits: list[Row], lines: list[str], at: int) -> list[Row]:
    """The newest edit that wrote the line.

    Rewriting a whole file repeats its old lines, so an older edit that also wrote the line is preferred to that.
    """
    found = []
    for edit in edits:
        if any(wrote(old, new, lines, at) for old, new in edit["hunks"]):
            found = [edit]
            if edit["kind"] != "write" or edit["is_created"]:
                break
    return found


def wrote(old: str, new: str, lines: list[str], at: int) -> bool:
    """Whether replacing `old` with `new` gave line `at`. Lines that an edit only quotes as context do not count."""
    line = _plain(lines[at])
    before, after = ([_plain(one) for one in text.split("\n")] for text in (old, new))
    if not line or not any(one and one in line for one in after):
        return False
    fresh = {
        index
        for tag, _, _, start, end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if tag != "equal"
        for index in range(start, end)
    }
    current = [_plain(one) for one in lines]
    for index in fresh:
        if not after[index] or after[index] not in line:
            continue
        fitting = [step for step in (-2, -1, 1, 2) if _fits(after, index + step, current, at + step)]
        if after[index] == line:
            is_distinct = len(line) >= _DISTINCT_LENGTH and current.count(line) == 1
            neighbours = [step for step in (-2, -1, 1, 2) if 0 <= index + step < len(after) and after[index + step]]
            if is_distinct or (fitting == neighbours and (neighbours or current.count(line) == 1)):
                return True
        elif _fits(after, index, current, at):
            # An edit may begin or end within a line; then its text must be found nowhere else.
            is_single = sum(after[index] in one for one in current) == 1 and len(after[index]) >= _DISTINCT_LENGTH // 2
            if (is_single and old) or (old and fitting):
                return True
    return False


def _fits(after: list[str], index: int, current: list[str], at: int) -> bool:
    if not (0 <= index < len(after) and 0 <= at < len(current) and after[index]):
        return False
    if len(after) == 1:
        return after[0] in current[at]
    if index in (0, len(after) - 1):
        return current[at].startswith(after[index]) if index else current[at].endswith(after[index])
    return current[at] == after[index]


def _plain(line: str) -> str:
    """Formatters change spacing and quotes after an edit."""
    return "".join(line.split()).replace("'", '"')
