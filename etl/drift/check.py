"""Checking a spec, or the approved plans, against the archive."""

from datetime import date
from operator import itemgetter
from pathlib import Path

from duckdb import DuckDBPyConnection

from etl.drift.report import DriftReport, build_report
from etl.drift.specs import forget, read_spec, requirements_of
from etl.engine.reading import connect
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.files import real_path
from etl.periods import bounds
from etl.resources import script
from etl.store.reading import Row, grouped, rows
from etl.store.scope import select_project
from etl.text import valid_text

Location = str | Path
RowsBySpec = dict[str, list[Row]]
_SPEC = itemgetter("spec_path")


def check_drift(
    spec: Location,
    *,
    db: Location | None = None,
    project: Location | None = None,
    all_projects: bool = False,
    since: str | date | None = None,
    epic: str | None = None,
) -> DriftReport:
    """Class each requirement of a Markdown spec, and remember the spec and these options for the `drift` view.

    `since` is in this machine's time zone unless it has its own. A spec with no requirements gives an empty report,
    and is not remembered.
    """
    path, start = stored_path(spec), bounds(since)["since"]
    markdown = read_spec(path)
    if not requirements_of(markdown, path):
        return build_report(path, None, [], [])
    with connect(db) as con:
        chosen = select_project(con, project, all_projects)
        _require_work(con, chosen, epic)
    with updating(db) as change:
        forget(change, path)
        change.con.execute("insert into added.specs values (?, ?, ?, ?, ?)", [path, chosen, start, epic, markdown])
    with connect(db) as con:
        requirements, files = _matched(con, [path])
    return build_report(path, chosen, requirements[path], files)


def check_plans(
    *,
    db: Location | None = None,
    project: Location | None = None,
    all_projects: bool = False,
    since: str | date | None = None,
    epic: str | None = None,
) -> list[DriftReport]:
    """One report for each plan that a person approved, oldest first. `since` and `epic` choose the plans."""
    with connect(db) as con:
        chosen = select_project(con, project, all_projects)
        if epic is not None:
            _require_work(con, chosen, epic)
        plans = con.execute(
            script("drift/plans"), {"project": chosen, "since": bounds(since)["since"], "epic": epic}
        ).fetchall()
        requirements, files = _matched(con, [plan for plan, _, _ in plans])
    return [build_report(plan, place, requirements[plan], files, ts) for plan, place, ts in plans]


def forget_spec(spec: Location, *, db: Location | None = None) -> None:
    """Take a remembered spec out of the `drift` view. The file need not exist any more."""
    path = stored_path(spec)
    with connect(db) as con:
        if not rows(con, "select 1 from added.specs where spec_path = ?", [path]):
            raise EtlError(
                f"{spec} is not remembered; list the specs with: etl sql 'select spec_path from added.specs'"
            )
    with updating(db) as change:
        forget(change, path)


def _matched(con: DuckDBPyConnection, paths: list[str]) -> tuple[RowsBySpec, list[Row]]:
    """The rows of `drift`, and the files that the sessions in their evidence changed."""
    if not paths:
        return {}, []
    found = drift_rows(con, paths)
    sessions = {piece["session_id"] for own in found.values() for row in own for piece in row["evidence"]}
    return found, rows(con, script("drift/files"), {"sessions": sorted(sessions - {None})})


def drift_rows(con: DuckDBPyConnection, paths: list[str]) -> RowsBySpec:
    return grouped(rows(con, "from drift where spec_path in (select unnest(?::text[])) order by line", [paths]), _SPEC)


def _require_work(con: DuckDBPyConnection, project: str | None, epic: str | None) -> None:
    """Refuse a project or epic without any work, for which every requirement would be reported as missing."""
    if not rows(con, "select 1 from local_sessions where $1 is null or project = $1 limit 1", [project]):
        where = f" of {project}" if project else ""
        raise EtlError(
            f"the store has no sessions{where}; load some with `etl run`, or give --project or --all-projects"
        )
    in_epic = "$2 in (id, epic_id) or starts_with(id, $2 || '.')"
    query = f"select 1 from local_ledger where ($1 is null or project = $1) and ({in_epic}) limit 1"
    if epic is not None and not rows(con, query, [project, epic]):
        raise EtlError(f'no work is recorded for the epic "{epic}"; see `etl ledger list`')


def stored_path(spec: Location) -> str:
    path = real_path(spec).as_posix()
    if valid_text(path) != path:
        raise EtlError("the spec's path is not valid UTF-8; rename the file")
    return path
