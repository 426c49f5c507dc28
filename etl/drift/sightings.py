"""Keeping in the store what the checkout holds of a spec's names."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from etl.drift.checkout import find_names
from etl.projects import repository
from etl.store import bulk


def look_at_checkout(con: DuckDBPyConnection, path: str, project: str | None) -> None:
    con.execute("delete from archived.spec_sightings where spec_path = ?", [path])
    worktree = _worktree(con, path, project)
    if worktree is None:
        return
    con.execute("set variable drift_specs = [?::text]", [path])
    names = con.execute("select unnest(names) from drift_asks").fetchall()
    con.execute("reset variable drift_specs")
    sightings = find_names(worktree, [name for (name,) in names])
    bulk.insert(con, "archived.spec_sightings", [(path, project, *sighting) for sighting in sightings])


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
