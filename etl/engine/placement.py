"""Which project each session belongs to. All are placed at every change, so the order of loading does not matter."""

import os
from collections import Counter
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.packing import packed
from etl.projects import folder_key, guessed_layout, mapped_project, remote_name, repository
from etl.read.redact import redact
from etl.resources import script
from etl.store import bulk

_STARTS = """
select folder, bool_or(has_branch), bool_or(project is null and cwd is not null)
from derived.sessions group by folder order by min(started_at), folder
"""
_SLASHED = "select distinct folder, branch from derived.sessions where contains(branch, '/') order by all"
_RECORDED_REMOTES = """
select value ->> 'folder', value ->> 'url' from derived.session_events where kind = 'remote' order by ts, session_id
"""
_VISITS = """
select session_id, sessions.folder, list((visits.folder, edits, calls) order by visits.folder)
from derived.visits join derived.sessions using (session_id)
where sessions.folder in (select unnest(?::text[]))
group by all order by session_id
"""
_NEW_VISITS = """
select distinct visits.folder, sessions.folder
from derived.visits join derived.sessions using (session_id)
where project is null and sessions.folder in (select unnest(?::text[]))
order by all
"""
_MOVE = """
create or replace temp table moved as
with places as (
    select sessions.session_id, placed.project, placed.root, placed.worktree
    from derived.sessions join placed using (folder)
    where placed.session_id is null
        and sessions.session_id not in (select session_id from placed where session_id is not null)
    union all
    select session_id, project, root, worktree from placed where session_id is not null
)
select
    sessions.project as old_project,
    (sessions.root, sessions.worktree) is distinct from (places.root, places.worktree) as has_new_top,
    places.*
from derived.sessions join places using (session_id)
where (sessions.project, sessions.root, sessions.worktree)
    is distinct from (places.project, places.root, places.worktree);

insert into archived.stale_projects
select project from moved union select old_project from moved where old_project is not null;
update derived.sessions set project = moved.project, root = moved.root, worktree = moved.worktree
from moved where moved.session_id = sessions.session_id;
select session_id from moved where old_project is not null
"""
_STALE = """
insert into archived.stale_sessions
select session_id, true from moved where old_project is not null and (has_new_top or ?)
"""
_FILED = """
select schema_name || '.' || table_name, bool_or(column_name = 'session_id')
from duckdb_columns()
where database_name = current_database() and (
    schema_name = 'added' or schema_name = 'archived' and (table_name = 'commits' or table_name like 'spec_%')
)
group by all having bool_or(column_name = 'project')
"""
_HEIRS = """
select old_project, arg_max(project, (sessions, project)),
    (select coalesce(list(root), []) from archived.repositories where project = old_project)
from (select old_project, project, count(*) as sessions from moved group by all)
where old_project not in (select project from derived.sessions)
group by old_project
"""
_EDIT_WEIGHT = 3  # An edit says more about where a session works than a read or a command.

Visit = tuple[str, int, int]  # a folder, the edits in it, and the other calls


class Place(NamedTuple):
    root: str
    worktree: str
    remote: str | None = None


def place_sessions(con: DuckDBPyConnection, config: Config, *, is_project_read: bool = True) -> list[str]:
    """Place every session in its project, and return those that were in another place before.

    A session whose project alone has changed is derived again only if `is_project_read` by some session rule.
    """
    starts = con.execute(_STARTS).fetchall()
    if not starts:
        return []
    known = {cwd: Place(*place) for cwd, *place in con.execute("from archived.folders").fetchall()}
    for folder, _, is_new in starts:
        if is_new:
            _note(con, known, folder, _on_disk(folder, is_known=folder in known))
    places: dict[tuple[str, str | None], Place] = {
        (folder, None): known.get(folder) or Place(*guessed_layout(folder)) for folder, _, _ in starts
    }
    # A worktree is often named after its branch, slashes and all.
    for folder, branch in con.execute(_SLASHED).fetchall():
        root, guessed, _ = places[folder, None]
        top = f"{guessed.rpartition('/')[0]}/{branch}"
        if folder not in known and root != guessed and f"{folder}/".startswith(f"{top}/"):
            places[folder, None] = Place(root, top)
    placed = places | _started_above(con, known, starts)

    # Some clients record the remote, which stands in where the folder is not on this disk.
    recorded = {
        folder_key(places[folder, None].root): name
        for folder, url in con.execute(_RECORDED_REMOTES).fetchall()
        if (folder, None) in places and folder not in known and (name := remote_name(url))
    }
    remotes = {folder_key(root): remote for root, _, remote in sorted(known.values(), key=str) if remote}
    # Of several spellings of one folder, that of its first session names the project.
    spellings = {folder_key(place.root): place.root for place in reversed(placed.values())}
    mapping = config.sections.get("projects", {})
    joins = {
        (folder, session_id): join for session_id, folder, *join, _ in con.execute("from derived.joins").fetchall()
    }
    rows = []
    for folder, session_id in placed.keys() | {key for key in joins if (key[0], None) in places}:
        root, worktree, remote = placed.get((folder, session_id)) or places[folder, None]
        named = worktree if session_id and (folder, session_id) in placed else folder
        project = remote or remotes.get(folder_key(root))
        if not project and (join := joins.get((folder, session_id))) and join[0]:
            project, root, worktree = join
        mapped = mapping and mapped_project(named, mapping)
        project = mapped or project or recorded.get(folder_key(root)) or spellings.get(folder_key(root), root)
        rows.append((session_id, folder, project, root, worktree))
    columns = dict.fromkeys(("session_id", "folder", "project", "root", "worktree"), "varchar")
    with bulk.staged(con, "placed", packed(columns, rows)):
        moved = [session_id for (session_id,) in con.execute(_MOVE).fetchall()]
    con.execute(script("resolve/paths"))
    respelled = {key: name for key, name in spellings.items() if key != name}
    if moved:
        con.execute(_STALE, [is_project_read])
    if moved or respelled:
        left = con.execute(_HEIRS).fetchall()
        _refile(con, {old: new for old, new, roots in left if not any(map(os.path.isdir, roots))}, respelled)
    return moved


def _started_above(
    con: DuckDBPyConnection, known: dict[str, Place], starts: list[tuple[str, bool, bool]]
) -> dict[tuple[str, str | None], Place]:
    """The sessions that started outside any repository, and worked in one below their folder."""
    outside = [folder for folder, _, _ in starts if folder not in known]
    for folder, start in con.execute(_NEW_VISITS, [outside]).fetchall():
        if _is_below(folder, start) and os.path.isdir(start) and (place := _on_disk(folder, is_known=False)):
            _note(con, known, place.worktree, place)

    on_disk = {folder_key(top): Place(place.root, top, place.remote) for place in known.values() for top in place[:2]}
    # The client records a branch only inside a repository.
    seen = {folder_key(top) for folder, has_branch, _ in starts if has_branch for top in guessed_layout(folder)}
    found: dict[tuple[str, str | None], Place] = {}
    above = {top[:end] for top in (*on_disk, *seen) for end, letter in enumerate(top) if letter == "/"}
    outside = [folder for folder in outside if folder_key(folder).rstrip("/") in above]
    for session_id, start, visits in con.execute(_VISITS, [outside]).fetchall():
        homes = [
            _holding(folder, start, on_disk, set() if folder_key(start) in seen else seen) for folder, *_ in visits
        ]
        if (place := _main_place(homes, visits)) and _is_below(place.worktree, start):
            found[start, session_id] = place
    return found


def _holding(folder: str, start: str, on_disk: dict[str, Place], seen: set[str]) -> Place | None:
    """The repository that holds the folder: the innermost on this disk, else the outermost that sessions started in.

    The outermost is taken because sessions also start in a repository's subfolders.
    """
    parts = folder.split("/")
    tops = [top for end in range(1, len(parts) + 1) if not _is_below(start, top := "/".join(parts[:end]))]
    for top in reversed(tops):
        if place := on_disk.get(folder_key(top)):
            return place._replace(worktree=top)
    root, worktree = guessed_layout(folder)
    if root != worktree and folder_key(root) in seen:
        return Place(root, worktree)
    return next((Place(top, top) for top in tops if folder_key(top) in seen), None)


def _main_place(homes: list[Place | None], visits: list[Visit]) -> Place | None:
    """The repository with most of the work, unless another has an edit or a fifth of it."""
    work: Counter[Place] = Counter()
    for home, (_, edits, calls) in zip(homes, visits, strict=True):
        if home:
            work[home] += edits * _EDIT_WEIGHT + calls
    if not work:
        return None
    [(best, _)] = work.most_common(1)
    others = {place for place in work if folder_key(place.root) != folder_key(best.root)}
    total, elsewhere = (
        sum(edits * _EDIT_WEIGHT + calls for _, edits, calls in visits),
        sum(map(work.__getitem__, others)),
    )
    is_divided = elsewhere * 5 >= total or any(
        visit[1] for home, visit in zip(homes, visits, strict=True) if home in others
    )
    return best if (work.total() - elsewhere) * 2 > total and not is_divided else None


def _is_below(folder: str, above: str) -> bool:
    return folder_key(folder).startswith(folder_key(above).rstrip("/") + "/")


def _refile(con: DuckDBPyConnection, heirs: dict[str, str], spellings: dict[str, str]) -> None:
    """Move what people added to its new project. Keys and verdicts follow their session.

    Notes move when their project is spelled differently, or when all its sessions have left it.
    """
    for table, has_session in con.execute(_FILED).fetchall():
        if has_session:
            con.execute(
                f"update {table} as own set project = moved.project from moved"
                " where own.session_id = moved.session_id and own.project = old_project"
            )
        for (old,) in con.execute(f"select distinct project from {table} where project is not null").fetchall():
            if (new := heirs.get(old) or spellings.get(folder_key(old), old)) != old:
                con.execute(f"update {table} set project = ? where project = ?", [new, old])
                con.execute("insert into archived.stale_projects values (?), (?)", [new, old])


def _note(con: DuckDBPyConnection, known: dict[str, Place], folder: str, place: Place | None) -> None:
    if place and place != known.get(folder):
        known[folder] = place
        con.execute("delete from archived.folders where cwd = ?", [folder])
        con.execute("insert into archived.folders values (?, ?, ?, ?)", [folder, *place])


def _on_disk(cwd: str, *, is_known: bool) -> Place | None:
    """The repository of a working directory, or that which its layout points to."""
    if not os.path.isabs(cwd) or (is_known and not os.path.isdir(cwd)):
        return None
    root, worktree = guessed_layout(cwd)
    is_gone_worktree = root != worktree and not os.path.isdir(worktree)
    found = repository(root if is_gone_worktree else cwd)
    if not found:
        return None
    top = worktree if is_gone_worktree else found.worktree.as_posix()
    return Place(found.root.as_posix(), top, found.remote and redact(found.remote))
