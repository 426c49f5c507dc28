"""Storing what is new in a repository. What has left it stays."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from etl.projects import Repository
from etl.read.redact import redact
from etl.read.repository.changes import FileChange, changes_in_lots
from etl.read.repository.commits import moment, read_commits
from etl.read.repository.files import read_files, read_names
from etl.read.repository.graph import Graph, read_graph
from etl.resources import script
from etl.store import bulk, forgotten
from etl.text import counted

MOST_COMMITS = 10_000
# What is read of a named checkout even before it has sessions, counted back from its newest commit.
RECENT = timedelta(days=30)
_ROWS_AT_ONCE = 3000


@dataclass
class Checkout:
    """A row of archived.repositories."""

    repo_id: str
    project: str
    root: str
    remote: str | None = None
    choice: str | None = None
    default_branch: str | None = None
    head: str | None = None
    head_at: datetime | None = None
    since: datetime | None = None
    read_at: datetime | None = None
    stamp: str | None = None
    warning: str | None = None


def save(con: DuckDBPyConnection, checkout: Checkout) -> None:
    con.execute("delete from archived.repositories where repo_id = ?", [checkout.repo_id])
    bulk.insert(con, "archived.repositories", [astuple(checkout)])


def load_repository(
    con: DuckDBPyConnection, checkout: Checkout, found: Repository, named: Collection[str], *, is_anew: bool
) -> None:
    """Notes in `checkout` what was found, and what was not. `is_anew` reads again what the store has."""
    graph = read_graph(found, named)
    if graph is None:
        return
    head_at = moment(graph.commits[graph.head].time)
    if checkout.choice == "added" and head_at:
        checkout.since = min(checkout.since or datetime.max, head_at - RECENT)
    since = (checkout.since or datetime.max).replace(tzinfo=UTC).timestamp()
    recent = [one for one, link in graph.commits.items() if link.time >= since]
    recent.sort(key=lambda one: (-graph.commits[one].time, one))
    gone = forgotten.among(con, [f"commit {one}" for one in recent])
    wanted = [one for one in recent[:MOST_COMMITS] if f"commit {one}" not in gone]

    partial = _load_commits(con, found.root, graph, wanted, is_anew=is_anew)
    _load_standings(con, checkout.repo_id, graph, wanted)
    checkout.default_branch = graph.default_branch and redact(graph.default_branch)
    checkout.read_at = datetime.now(UTC).replace(tzinfo=None)
    if graph.head != checkout.head or is_anew:
        _load_files(con, checkout.repo_id, found.root, graph.head, is_anew=is_anew)
    checkout.head, checkout.head_at = graph.head, head_at
    if len(recent) > MOST_COMMITS:
        checkout.warning = f"only the newest {MOST_COMMITS:,} commits of {checkout.root} are read"
    elif partial:
        lacking = counted(partial, "commit")
        checkout.warning = f"git lacks the lines of {lacking} in {checkout.root}: it is shallow, partial or damaged"


def _load_commits(con: DuckDBPyConnection, root: Path, graph: Graph, wanted: list[str], *, is_anew: bool) -> int:
    """Returns the number of those whose lines are missing."""
    is_partial = dict(con.execute("select hash, is_partial from archived.repo_commits").fetchall())
    new = [one for one in wanted if is_anew or is_partial.get(one, True)]
    # To git, a commit without its parent seems to add every file.
    cut: tuple[list[str], list[FileChange], bool] = [one for one in new if one in graph.cut], [], False
    partial = 0
    for lot, changes, is_whole in chain([cut], changes_in_lots(root, [one for one in new if one not in graph.cut])):
        partial += 0 if is_whole else sum(is_partial.get(one, True) for one in lot)
        better = {one for one in lot if is_whole or one not in is_partial}
        commits = [one._replace(is_partial=not is_whole) for one in read_commits(root, sorted(better))]
        for table in ("repo_commits", "repo_changes") if (old := list(better & is_partial.keys())) else ():
            con.execute(f"delete from archived.{table} where hash in (select unnest(?))", [old])
        _insert(con, "repo_commits", commits)
        _insert(con, "repo_changes", (change for change in changes if change.hash in better))
    return partial


def _load_standings(con: DuckDBPyConnection, repo_id: str, graph: Graph, wanted: list[str]) -> None:
    kept = con.execute(script("repository/standings"), [repo_id, moment(graph.horizon)]).fetchall()
    standings = {
        one: (graph.landed_by.get(one), one in graph.commits and one not in graph.loose)
        for one in (*wanted, *(row[0] for row in kept))
    }
    # The walk of a huge or shallow history ends early, so older commits keep the standing that they had.
    for one, landed_by, is_reachable, is_beyond in kept:
        if one not in graph.commits and (is_beyond or (graph.cut and landed_by)):
            standings[one] = landed_by, is_reachable
    con.execute("delete from archived.repo_standings where repo_id = ?", [repo_id])
    _insert(con, "repo_standings", ((repo_id, one, *standing) for one, standing in standings.items()))

    old = con.execute("select name, tip, commits from archived.repo_branches where repo_id = ?", [repo_id]).fetchall()
    branches = {name: (tip, True, added) for name, tip, added in old}
    for name, (tip, added) in graph.branches.items():
        if tip in standings or name == graph.default_branch or redact(name) in branches:
            branches[redact(name)] = tip, False, added
    gone = forgotten.among(con, [f"branch {repo_id} {name}" for name in branches])
    rows = [
        (repo_id, name, tip, is_gone, [one for one in added if one in standings and not standings[one][0]])
        for name, (tip, is_gone, added) in branches.items()
        if f"branch {repo_id} {name}" not in gone
    ]
    con.execute("delete from archived.repo_branches where repo_id = ?", [repo_id])
    _insert(con, "repo_branches", rows)


def _load_files(con: DuckDBPyConnection, repo_id: str, root: Path, head: str, *, is_anew: bool) -> None:
    files = read_files(root, head)
    stored = "select path, blob_id, names is not null from archived.repo_files where repo_id = ?"
    has_names = {(path, blob): has for path, blob, has in con.execute(stored, [repo_id]).fetchall()}
    ids = [id for file in files for id in (f"file {file.blob_id} {file.path}", f"names {file.blob_id}")]
    hidden = forgotten.among(con, ids)
    # A partial clone may have got a file's content since.
    due = {file[:2] for file in files if is_anew or (file.is_read and not has_names.get(file[:2]))}
    kept = has_names.keys() & {file[:2] for file in files if file[:2] not in due or f"names {file.blob_id}" in hidden}
    new = [file for file in files if file[:2] not in kept and f"file {file.blob_id} {file.path}" not in hidden]
    read = {file.blob_id for file in new if file.is_read and f"names {file.blob_id}" not in hidden}
    names = dict(read_names(root, read))
    gone = [path for path, _ in has_names.keys() - kept]
    con.execute("delete from archived.repo_files where repo_id = ? and path in (select unnest(?))", [repo_id, gone])
    rows = ((repo_id, *file[:3], names.get(file.blob_id) if file.is_read else None) for file in new)
    _insert(con, "repo_files", rows)


def _insert(con: DuckDBPyConnection, table: str, rows: Iterable[Sequence[Any]]) -> None:
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        bulk.insert(con, f"archived.{table}", some)
