"""Keeping remembered specs current: their requirements, and what the checkout holds of their names."""

from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from etl.drift.checkout import find_names
from etl.drift.specs import read_spec, store_requirements
from etl.engine.change import Change
from etl.errors import EtlError
from etl.files import file_stamp
from etl.projects import repository
from etl.resources import script
from etl.store import bulk
from etl.store.reading import column


def follow_specs(change: Change) -> None:
    """With no spec remembered this is one look at an empty table."""
    if not change.con.execute("select 1 from added.specs").fetchall():
        return
    for path, project, is_whole, stamp, is_new in change.con.execute(script("drift/specs")).fetchall():
        is_stale = is_new or change.is_rebuild or stamp != file_stamp(path)
        if is_stale:
            # Watching for no project would refresh them all, and a spec feeds no project's tables.
            change.watch(path, "")
            _read_again(change, path, project)
        # The checkout does not say when a thing was done, or for which epic.
        if is_whole and (is_stale or project in change.projects or (project is None and change.projects)):
            _look_at_checkout(change.con, path, project)


def _read_again(change: Change, path: str, project: str | None) -> None:

    [(markdown,)] = change.con.execute("select markdown from added.specs where spec_path = ?", [path]).fetchall()
    # A spec that is gone, unreadable or too large stays as it last was, like a deleted transcript.
    with suppress(EtlError):
        markdown = read_spec(path)
    with suppress(EtlError):
        store_requirements(change.con, path, project, markdown)


def _look_at_checkout(con: DuckDBPyConnection, path: str, project: str | None) -> None:
    con.execute("delete from archived.spec_sightings where spec_path = ?", [path])
    worktree = _worktree(con, path, project)
    if worktree is None:
        return
    con.execute("set variable drift_specs = [?::text]", [path])
    names = column(con, "select unnest(names) from drift_asks")
    con.execute("reset variable drift_specs")
    sightings = find_names(worktree, names)
    bulk.insert(con, "archived.spec_sightings", [(path, project, *sighting) for sighting in sightings])


def _worktree(con: DuckDBPyConnection, path: str, project: str | None) -> Path | None:
    """The checkout that holds the spec if it is the project's, else the one where the project was last worked on."""
    known = con.execute(script("projects/roots"), {"project": project}).fetchall()
    own = repository(path)
    if own and any(own.project == name or own.root.as_posix() == root for name, root in known):
        return own.worktree
    roots = [Path(root) for _, root in known if project and root]
    return next((root for root in roots if repository(root) and root.is_dir()), None)
