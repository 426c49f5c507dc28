"""Keeping remembered specs current: their requirements, and what the checkout holds of their names."""

from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from etl.derive.change import Change
from etl.drift.checkout import find_names
from etl.drift.specs import read_spec, store_requirements
from etl.errors import EtlError
from etl.projects import repository

_SPECS = """
    select spec_path, project, markdown, since is null and epic is null,
        spec_path not in (select spec_path from archived.spec_requirements)
    from added.specs
"""


def prepare(change: Change) -> None:
    for path, project, remembered, is_whole, is_new in change.con.execute(_SPECS).fetchall():
        # Watching for no project would refresh them all, and a spec feeds no project's tables.
        change.watch(path, project or "")
        markdown = remembered
        # A spec that is gone or unreadable stays as it last was, like a deleted transcript.
        with suppress(EtlError):
            markdown = read_spec(path)
        is_stale = is_new or change.is_rebuild or markdown != remembered
        if is_stale:
            with suppress(EtlError):
                store_requirements(change.con, path, project, markdown)
        # The checkout does not say when a thing was done, or for which epic.
        if is_whole and (is_stale or project is None or project in change.projects):
            _look_at_checkout(change.con, path, project)


def _look_at_checkout(con: DuckDBPyConnection, path: str, project: str | None) -> None:
    con.execute("delete from archived.spec_sightings where spec_path = ?", [path])
    worktree = _worktree(con, path, project)
    if worktree is None:
        return
    names = con.execute("select unnest(names) from drift_asks where spec_path = ?", [path]).fetchall()
    if sightings := find_names(worktree, [name for (name,) in names]):
        con.execute(
            "insert into archived.spec_sightings "
            "select ?, ?, unnest(?::text[]), unnest(?::text[]), unnest(?::int[]), unnest(?::text[])",
            [path, project, *map(list, zip(*sightings, strict=True))],
        )


def _worktree(con: DuckDBPyConnection, path: str, project: str | None) -> Path | None:
    """The checkout that holds the spec if it is the project's, else the one where the project was last worked on."""
    query = (
        "select project, root from sessions where $1 is null or project = $1 group by all order by max(ended_at) desc"
    )
    known = con.execute(query, [project]).fetchall()
    own = repository(path)
    if own and any(own.project == name or own.root.as_posix() == root for name, root in known):
        return own.worktree
    roots = [Path(root) for _, root in known if project and root]
    return next((root for root in roots if repository(root) and root.is_dir()), None)
