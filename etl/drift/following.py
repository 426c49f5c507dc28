"""Keeping remembered specs current: their requirements, and what the work and the checkout show of each."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from etl.drift.specs import read_spec, store_requirements
from etl.engine.change import Change
from etl.errors import EtlError
from etl.files import file_stamp
from etl.projects import repository
from etl.resources import script
from etl.store import bulk

# A check reads all of a project's work, which takes seconds once that is LARGE actions and messages. Such a project is
# checked again when it has grown by the factor GROWTH, or when a change touches a claim.
LARGE = 3_000
GROWTH = 1.03


def follow_specs(change: Change) -> None:
    """The step that checks remembered specs again, where they or their projects have changed."""
    con, touched = change.con, set(change.projects)
    if change.is_rebuild:
        con.execute("delete from archived.spec_claims; delete from archived.spec_evidence")
    if not con.execute("select 1 from added.specs").fetchall():
        return
    for path, project, since, epic, stamp, is_new in con.execute(script("drift/specs")).fetchall():
        is_stale = is_new or change.is_rebuild or stamp != file_stamp(path)
        if is_stale:
            # The empty name is no project's. With None, a change to the spec would refresh every project.
            change.watch(path, "")
            _read_again(change, path, project)
        elif not (project in touched or (project is None and touched)):
            continue
        [(records, newest, checked, is_affected)] = con.execute(
            script("drift/news"), {"spec": path, "project": project}
        ).fetchall()
        can_wait = LARGE <= checked <= records < checked * GROWTH
        if is_stale or is_affected or not can_wait:
            _check(con, path, project, since, epic)
            con.execute("delete from archived.spec_checks where spec_path = ?", [path])
            con.execute("insert into archived.spec_checks values (?, ?, ?, ?)", [path, project, records, newest])
            change.touch(project or "")


def _read_again(change: Change, path: str, project: str | None) -> None:
    [(markdown,)] = change.con.execute("select markdown from added.specs where spec_path = ?", [path]).fetchall()
    # A spec that is gone, unreadable or too large stays as it last was, like a deleted transcript.
    with suppress(EtlError):
        markdown = read_spec(path)
    with suppress(EtlError):
        store_requirements(change.con, path, project, markdown)


def _check(con: DuckDBPyConnection, path: str, project: str | None, since: datetime | None, epic: str | None) -> None:
    from etl.drift.checkout import add_checkout
    from etl.parse.plans.checks import check, readings_of
    from etl.parse.plans.requirements import Requirement
    from etl.parse.plans.work import read_work

    asked = (
        "select line, text, lead, is_in_scope, code from archived.spec_requirements where spec_path = ? order by line"
    )
    readings = readings_of([Requirement(*row) for row in con.execute(asked, [path]).fetchall()], is_plan=False)
    stretches = con.execute(script("drift/scope"), {"project": project, "since": since, "epic": epic}).fetchall()
    work = read_work(con, stretches, since, path)
    # The checkout does not say when a thing was done, or for which epic.
    if since is None and epic is None and (worktree := _worktree(con, path, project)):
        names = [one.subject for reading in readings.values() for one in reading.claims if one.kind.endswith("name")]
        add_checkout(work, worktree, names, Path(path))
    for table, rows in zip(("spec_claims", "spec_evidence"), check(readings, work), strict=True):
        con.execute(f"delete from archived.{table} where spec_path = ?", [path])
        bulk.insert(con, f"archived.{table}", [(path, project, *row) for row in rows])


def _worktree(con: DuckDBPyConnection, path: str, project: str | None) -> Path | None:
    """The checkout that holds the spec if it is the project's, else the one where the project was last worked on."""
    known = con.execute(script("projects/roots"), {"project": project}).fetchall()
    own = repository(path)
    if own and any(own.project == name or own.root.as_posix() == root for name, root in known):
        return own.worktree
    roots = [Path(root) for _, root in known if project and root]
    return next((root for root in roots if repository(root) and root.is_dir()), None)
