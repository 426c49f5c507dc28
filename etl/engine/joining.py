"""The step that ties sessions from unknown folders to a repository that was read. See docs/repositories.md."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from etl.engine.change import Change
from etl.engine.packs import digest
from etl.engine.placement import place_sessions
from etl.engine.resemblance import Likeness, Session, add_observations, matching_files, repository_name
from etl.projects import folder_key, guessed_layout
from etl.resources import script
from etl.store import bulk

_SESSIONS = """
select session_id, cwd, has_branch, coalesce(started_at, timestamp '1970-01-01'), steps
from derived.sessions where cwd is not null and not list_contains(?::text[], root) order by session_id
"""
_HOME = re.compile(r"(?i)(?:\w:)?(?:/(?:home|users)/[^/]+|/root|/tmp)?")
_FEWEST_LINES = 3
_FILES_COMPARED = 12

Repository = tuple[str, str, str | None]  # project, root and remote


class Join(NamedTuple):
    """A row of derived.joins."""

    session_id: str | None
    folder: str
    project: str | None
    root: str | None = None
    worktree: str | None = None
    evidence: str | None = None


def join_sessions(change: Change) -> None:
    con = change.con
    [(roots, read, old_mark)] = con.execute(script("joining/state")).fetchall()
    if not read and not old_mark:
        return
    # A repository without a remote is known only by its folder, so one that is gone may have moved.
    settled = [root for root, has_remote in roots or () if has_remote or os.path.isdir(root)]
    rows = con.execute(_SESSIONS, [settled]).fetchall() if read else []
    version = [node.version for node in change.graph.nodes if "derived.joins" in node.makes]
    mark = digest(version, rows, read if rows else None)
    if mark == old_mark:
        return
    joins = (
        set(_Joining(con, [one[:3] for one in read], [Session(*row[:4]) for row in rows]).joins()) if rows else set()
    )
    con.execute("delete from derived.joins_mark")
    con.execute("insert into derived.joins_mark values (?)", [mark])
    if joins != set(con.execute("from derived.joins").fetchall()):
        con.execute("delete from derived.joins")
        bulk.insert(con, "derived.joins", list(joins))
        change.moved += place_sessions(con, change.config, is_project_read=change.graph.reads_project_by_session)


class _Joining:
    """Ties sessions to repositories, the surest evidence first.

    Each tie also teaches the project's other remotes, its folders and the names of its clones, which the weaker
    evidence then uses.
    """

    def __init__(self, con: DuckDBPyConnection, repositories: list[Repository], sessions: list[Session]) -> None:
        add_observations(con, sessions)
        self.con, self.sessions, self.repositories = con, sessions, repositories
        self.projects = list(dict.fromkeys(project for project, _, _ in reversed(repositories)))  # last read first
        self.like = {(one.id, project): one.likeness(project) for one in sessions for project in self.projects}
        self.remotes: dict[str, set[str]] = defaultdict(set)
        self.names: dict[str, set[str]] = defaultdict(set)
        self.folders: dict[str, set[str]] = defaultdict(set)
        for project, root, remote in repositories:
            self.remotes[project] |= {repository_name(remote)} if remote else set()
            self.names[project] |= {_name(root), _name(f"/{remote or ''}")} - {""}
        self.found: dict[str, Join] = {}
        self.anchors: dict[str, list[tuple[datetime, str, str]]] = defaultdict(list)  # by root: time, project, root

    def joins(self) -> Iterator[Join]:
        self._by_work()
        self._by_remote()
        for project, root, _ in self.repositories:
            self.anchors.setdefault(folder_key(root), [(datetime.min, project, root)])
        self._by_content([one for one in self.sessions if one.id not in self.found and not self._anchors(one)])
        latest = {}
        for session in sorted(self.sessions, key=lambda one: one.started_at):
            join = self.found.get(session.id) or self._following(session)
            yield join
            if join.project and not self.like[session.id, join.project].is_below:
                latest[session.folder] = join._replace(session_id=None)
        yield from latest.values()

    def _join(self, session: Session, project: str, evidence: str) -> None:
        like = self.like[session.id, project]
        self.found[session.id] = Join(session.id, session.folder, project, like.root, like.worktree, evidence)
        self.anchors[folder_key(like.root)].append((session.started_at, project, like.root))

    def _by_work(self) -> None:
        """Tie a session to the repository that has its commit or pull request, or most of the lines that it wrote."""
        for session in self.sessions:
            scores = {
                project: (is_own, like.landed, bool(like.remotes & self.remotes[project]))
                for project in self.projects
                for like in [self.like[session.id, project]]
                for is_own in ["own" in like.signs]
                if (is_own and not like.is_below) or (_is_mostly_known([like]) and (is_own or _has_landed(like)))
            }
            if scores:
                self._join(session, max(scores, key=scores.__getitem__), "work")
        for session_id, join in self.found.items():
            assert join.project and join.root
            self.remotes[join.project] |= self.like[session_id, join.project].remotes
            self.folders[join.project] |= self.like[session_id, join.project].folders
            self.names[join.project] |= {_name(join.root)} - {""}

    def _by_remote(self) -> None:
        owners = {repository_name(remote): project for project, _, remote in self.repositories if remote}
        for session in (one for one in self.sessions if one.id not in self.found):
            scores = {
                project: any(owners.get(remote) == project for remote in like.remotes)
                for project in self.projects
                if (like := self.like[session.id, project]).remotes & self.remotes[project]
                and (not like.is_below or _is_mostly_known([like]))
            }
            if scores:
                self._join(session, max(scores, key=scores.__getitem__), "remote")

    def _by_content(self, sessions: list[Session]) -> None:
        """Tie sessions by the content of their files.

        A fork, or another project from the same template, looks alike too, so all sessions of a folder are judged
        together.
        """
        groups: dict[tuple[str, str], list[Session]] = defaultdict(list)
        for session in sessions:
            for project in self.projects:
                groups[folder_key(self.like[session.id, project].root), project].append(session)
        likes = {key: [self.like[one.id, key[1]] for one in group] for key, group in groups.items()}
        possible = [
            key
            for key, own in likes.items()
            if _is_mostly_known(own) and not any(self._has_other_remote(like, key[1]) for like in own)
        ]
        matching = matching_files(
            self.con,
            (
                (session.id, path, project, own_path)
                for root, project in possible
                for session in groups[root, project]
                for path, own_path in [*self.like[session.id, project].known.items()][:_FILES_COMPARED]
            ),
        )
        chosen: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for root, project in possible:
            files = dict(sorted(item for one in groups[root, project] for item in matching[one.id, project].items()))
            if score := _resemblance(likes[root, project], sum(files.values()), _name(root) in self.names[project]):
                chosen[root].append((score, project))
        for root, scores in chosen.items():
            (score, project), *others = sorted(scores, reverse=True)
            if not others or others[0][0] < score:
                for session in groups[root, project]:
                    if not self._is_foreign(session, project):
                        self._join(session, project, "content")

    def _anchors(self, session: Session) -> list[tuple[datetime, str, str]]:
        """The tied sessions of its folder, or else of the nearest folder above that is not a home folder."""
        folder = own = folder_key(guessed_layout(session.folder)[0])
        while folder and folder not in self.anchors:
            folder = folder.rpartition("/")[0]
        return self.anchors.get(folder, []) if folder == own or not _HOME.fullmatch(folder) else []

    def _following(self, session: Session) -> Join:
        """Follow the tied session of its folder that is nearest in time.

        In a container, one folder holds one repository after another.
        """
        for _, project, root in sorted(self._anchors(session), key=lambda one: (abs(one[0] - session.started_at), one)):
            if not self._is_foreign(session, project):
                like = self.like[session.id, project]
                is_same = folder_key(like.root) == folder_key(root)
                return Join(session.id, session.folder, project, root, like.worktree if is_same else root, "folder")
        return Join(session.id, session.folder, None)

    def _has_other_remote(self, like: Likeness, project: str) -> bool:
        return bool(like.remotes and self.remotes[project] and not like.remotes & self.remotes[project])

    def _is_foreign(self, session: Session, project: str) -> bool:
        like = self.like[session.id, project]
        is_strange = like.old_files >= 2 and not (like.known or like.signs or like.folders & self.folders[project])
        return is_strange or self._has_other_remote(like, project)


def _has_landed(like: Likeness) -> bool:
    return like.landed >= _FEWEST_LINES and like.landed * 2 >= like.written


def _is_mostly_known(likes: list[Likeness]) -> bool:
    """Whether the project has half of the session's files or more.

    Files that the session made are not held against it, since they may never have been committed.
    """
    return sum(len(like.known) for like in likes) * 2 >= sum(
        like.files if like.is_below else like.old_files for like in likes
    )


def _resemblance(likes: list[Likeness], matching: int, has_name: bool) -> int:
    """Above 0 where a folder's sessions saw the project's commits or files, and nothing speaks against it."""
    signs = set().union(*(like.signs for like in likes))
    written, landed = sum(like.written for like in likes), sum(like.landed for like in likes)
    has_landed = landed > 0 and landed * 5 >= written
    content = matching + 4 * ("history" in signs) + 2 * has_landed + 2 * (has_landed and landed == written)
    hints = has_name + ("branch" in signs)
    is_alike = (
        (content >= 4 and (has_landed or not written or "history" in signs)) or (content >= 1 and hints) or hints == 2
    )
    return content + 4 * hints if is_alike else 0


def _name(folder: str) -> str:
    """A folder's name. It is empty for a top folder such as a container's /app, whose name says nothing."""
    above, _, name = folder.lower().rpartition("/")
    return name if above else ""
