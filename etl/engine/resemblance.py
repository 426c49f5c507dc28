"""How much a session's files and git commands resemble a repository."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from etl.projects import folder_key, guessed_layout, holds
from etl.read.repository.lines import line_hashes
from etl.resources import script
from etl.tables import pattern

_LINE_NUMBER = re.compile(r"^ *\d+(?:→|\t|\| ?|: )", re.MULTILINE)
_NAME = re.compile(r"\b[^\W\d]\w{5,}")


class File(NamedTuple):
    path: str
    is_new: bool
    written: int
    # for each match: a project, the path there that this one ends in, and the written lines that were committed to it
    places: list[tuple[str, str, int]]


@dataclass
class Likeness:
    """How one session resembles one project.

    The counts leave out boilerplate, and files outside the session's repository.
    """

    root: str
    worktree: str
    is_below: bool = False  # The session started above the repository.
    files: int = 0
    old_files: int = 0
    known: dict[str, str] = field(default_factory=dict)  # the files that the project has, with its paths for them
    folders: set[str] = field(default_factory=set)  # of its files, two or more deep
    written: int = 0
    landed: int = 0
    signs: set[str] = field(default_factory=set)
    remotes: set[str] = field(default_factory=set)


@dataclass
class Session:
    id: str
    folder: str
    has_branch: bool
    started_at: datetime
    files: list[File] = field(default_factory=list)
    signs: list[tuple[str | None, str, str]] = field(default_factory=list)

    def likeness(self, project: str) -> Likeness:
        root, worktree = guessed_layout(self.folder)
        tops = [
            (top, file, path, landed)
            for file in self.files
            for name, path, landed in file.places
            if name == project and self._may_be_top(top := file.path[: -len(path) - 1], root)
        ]
        votes: Counter[str] = Counter()
        for top, _, path, landed in tops:
            # A bare name, such as README.md, fits in any folder.
            votes[_root_key(top)] += 2 * ("/" in path or landed > 0) + (_root_key(top) == folder_key(root))
        best = max(votes, key=lambda key: (votes[key], -len(key), key), default=None)
        tops = [one for one in tops if _root_key(one[0]) == best and votes[best or ""]]
        found = Likeness(root, worktree)
        if tops and best != folder_key(root):
            found = Likeness(*guessed_layout(tops[0][0]), is_below=not holds(tops[0][0], self.folder))
        found.worktree = max((top for top, *_ in tops if holds(top, self.folder)), key=len, default=found.worktree)

        is_common = pattern("git", "boilerplate").search
        telling = {file.path: (path, landed) for _, file, path, landed in tops if not is_common(path)}
        common = {file.path for _, file, _, _ in tops} - telling.keys()
        found.known = {file: path for file, (path, _) in telling.items()}
        found.landed = sum(landed for _, landed in telling.values())
        top = self.folder if found.is_below else found.worktree
        for file in self.files:
            is_own = holds(top, file.path) and file.path not in common and not is_common(file.path[len(top) :])
            if is_own or file.path in telling:
                found.files += 1
                found.old_files += not file.is_new
                found.written += file.written
                inner = file.path[len(top) + 1 :].rpartition("/")[0]
                found.folders |= {inner} if "/" in inner else set()
        for folder, kind, value in self.signs:
            if self._is_in(found, folder):
                found.remotes |= {repository_name(value)} if kind == "remote" and value else set()
                found.signs |= {kind} if kind != "remote" and value == project else set()
        return found

    def _may_be_top(self, top: str, root: str) -> bool:
        # A session with a branch started inside a repository, so any repository below its folder is a dependency.
        is_near = holds(top, self.folder) or (not self.has_branch and holds(self.folder, top))
        return bool(top) and (is_near or _root_key(top) == folder_key(root))

    def _is_in(self, found: Likeness, folder: str | None) -> bool:
        """Whether a command's folder is surely in the repository. One further down may be a clone of another."""
        if folder is None or folder_key(folder) == folder_key(self.folder):
            return not found.is_below
        return _root_key(folder) == folder_key(found.root)


def _root_key(folder: str) -> str:
    return folder_key(guessed_layout(folder)[0])


def repository_name(remote: str) -> str:
    """Without the host, which an ssh alias or a proxy changes."""
    return "/".join(remote.split("/")[1:][-2:])


def add_observations(con: DuckDBPyConnection, sessions: list[Session]) -> None:
    by_id = {session.id: session for session in sessions}
    for session_id, *file in con.execute(script("joining/files"), {"sessions": [*by_id]}).fetchall():
        by_id[session_id].files.append(File(*file))
    for session_id, folder, kind, value in con.execute(script("joining/signs"), {"sessions": [*by_id]}).fetchall():
        by_id[session_id].signs.append((folder, kind, value))


def matching_files(
    con: DuckDBPyConnection, asked: Iterable[tuple[str, str, str, str]]
) -> dict[tuple[str, str], dict[str, int]]:
    """By session and project, the files that it saw as they are there: 2 by their lines, 1 only by their identifiers.

    Each asked file is a session, its path, a project and that project's path.
    """
    found: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    if not (columns := [list(column) for column in zip(*asked, strict=True)]):
        return found
    names = dict(zip(("sessions", "paths", "projects", "own"), columns, strict=True))
    for session_id, project, path, text, lines, identifiers in con.execute(script("joining/texts"), names).fetchall():
        seen, words = set(line_hashes(_LINE_NUMBER.sub("", text or ""))), set(_NAME.findall(text or ""))
        if len(seen.intersection(lines)) >= max(2, len(seen) // 4):
            found[session_id, project][path] = 2
        elif len(words.intersection(identifiers)) >= max(5, 0.8 * len(words)):
            found[session_id, project][path] = 1
    return found
