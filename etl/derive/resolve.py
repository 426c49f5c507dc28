"""From observations to things: each counted once, in its owner's session, and each session in its project."""

import os

import pyarrow as pa
from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.projects import guessed_layout, mapped_project, repository
from etl.read.redact import redact
from etl.resources import data_folder

# As many rows of the archive as can be sorted in the writer's memory.
ROWS_AT_ONCE = 350_000
NEXT_SESSIONS = """
create or replace temp table touched as
select session_id
from (select distinct session_id from archived.stale_sessions where not is_resolved)
left join archived.session_sources using (session_id)
group by session_id
qualify coalesce(sum(sum(row_count)) over (order by min(source_id), session_id) - sum(row_count), 0) < ?
"""
NEIGHBOURS = """
insert into touched
select distinct session_id from archived.occurrences
where thing in (
    select thing from archived.occurrences semi join touched using (session_id)
    where source_id in (select source_id from archived.session_sources semi join touched using (session_id))
) and session_id not in (from touched)
"""


def resolve(con: DuckDBPyConnection, config: Config) -> None:
    """Resolve the stale sessions, and all that share a record with them, since an owner may have changed."""
    while con.execute(NEXT_SESSIONS, [ROWS_AT_ONCE]).fetchall()[0][0]:
        while con.execute(NEIGHBOURS).fetchall()[0][0]:
            pass
        con.begin()
        for script in ("choose.sql", "sessions.sql"):
            con.execute((data_folder("queries") / "resolve" / script).read_text("utf-8"))
        _assign_projects(con, config)
        con.commit()


def _assign_projects(con: DuckDBPyConnection, config: Config) -> None:
    known = {cwd: place for cwd, *place in con.execute("from archived.folders").fetchall()}
    new = con.execute("select distinct cwd from derived.sessions where project is null and cwd is not null").fetchall()
    for (cwd,) in new:
        if (place := _on_disk(cwd, is_known=cwd in known)) and place != known.get(cwd):
            known[cwd] = place
            con.execute("delete from archived.folders where cwd = ?", [cwd])
            con.execute("insert into archived.folders values (?, ?, ?, ?)", [cwd, *place])

    remotes = {root: remote for root, _, remote in sorted(known.values(), key=str) if remote}
    mapping = config.sections.get("projects", {})
    placed = []
    for (folder,) in con.execute("select distinct folder from derived.sessions").fetchall():
        root, worktree, remote = known.get(folder) or (*guessed_layout(folder), None)
        project = (mapping and mapped_project(folder, mapping)) or remote or remotes.get(root) or root
        placed.append({"folder": folder, "project": project, "root": root, "worktree": worktree})
    if not placed:
        return
    con.register("placed", pa.Table.from_pylist(placed))
    con.execute("""
        create or replace temp table moved as
        select session_id, sessions.project as old_project, placed.*
        from derived.sessions join placed using (folder)
        where (sessions.project, sessions.root) is distinct from (placed.project, placed.root);

        insert into archived.stale_projects
        select project from moved union select old_project from moved where old_project is not null;
        insert into archived.stale_sessions select session_id, true from moved where old_project is not null;
        update derived.sessions set project = moved.project, root = moved.root, worktree = moved.worktree
        from moved where moved.session_id = sessions.session_id
    """)
    con.unregister("placed")


def _on_disk(cwd: str, *, is_known: bool) -> list[str | None] | None:
    """The root, worktree and remote of a working directory, or of the repository that its layout points to."""
    if not os.path.isabs(cwd) or (is_known and not os.path.isdir(cwd)):
        return None
    root, worktree = guessed_layout(cwd)
    is_gone_worktree = root != worktree and not os.path.isdir(worktree)
    found = repository(root if is_gone_worktree else cwd)
    if not found:
        return None
    return [
        found.root.as_posix(),
        worktree if is_gone_worktree else found.worktree.as_posix(),
        found.remote and redact(found.remote),
    ]
