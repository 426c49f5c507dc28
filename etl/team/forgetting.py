"""`etl forget`: out of the archive, the facts, the side files and the file's bytes, for good."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.engine.change import Change
from etl.engine.layout import retry_failed
from etl.engine.reading import catch_up, connect
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.files import real_path
from etl.knowledge import sealed
from etl.ledger.reading import current_store
from etl.periods import Moment, bounds
from etl.resources import script
from etl.store import forgotten, loading, scrubbing
from etl.store.finished import is_finished
from etl.store.migrations import set_setting, setting
from etl.store.paths import PathLike, StorePaths, locate
from etl.store.reading import column, rows, session_named
from etl.store.scope import select_project
from etl.store.writing import wait_for_writers
from etl.team import sidefiles
from etl.team.choosing import Request, choose
from etl.team.counting import recount
from etl.text import folded, valid_text

_ENTRIES = "select content from knowledge where key in (from doomed_keys) order by ts, key"
_FILES = """
select path from archived.sources
where (state ->> 'session') in (select session_id from doomed_sessions)
    or source_id in (select source_id from archived.session_sources semi join doomed_sessions using (session_id))
"""


class ForgottenSession(BaseModel):
    """The counts are of what is removed, including what the session copied from another."""

    session_id: str
    is_whole: bool
    project: str | None
    user: str | None
    title: str | None
    started_at: datetime | None
    messages: int
    actions: int
    responses: int


class Forgotten(BaseModel):
    """What was removed, or with `is_done` false, what would be.

    `rows` counts by table, without derived ones. `kept_in` are the sessions from which a forgotten fork had copied its
    history, which stays theirs. `transcripts` are the files that still hold it all, and which are never touched.
    """

    is_done: bool = False
    project: str | None
    before: datetime | None
    sessions: list[ForgottenSession]
    knowledge: list[str]
    rows: dict[str, int]
    kept_in: list[str]
    transcripts: list[str]

    @property
    def is_empty(self) -> bool:
        return not (self.sessions or self.rows)


def forget(
    *,
    session: str | Iterable[str] = (),
    project: str | Path | None = None,
    before: Moment = None,
    matching: str | None = None,
    dry_run: bool = False,
    db: PathLike | None = None,
) -> Forgotten:
    """Remove sessions, a project, what is older than a date, or the records that hold a text. It does not ask.

    Give exactly one of the four. Later runs, merges and imports do not bring it back, and it cannot be undone.
    """
    sessions = [session] if isinstance(session, str) else list(session or ())
    given = [value for value in (sessions or None, project, before, matching) if value is not None]
    if len(given) != 1:
        raise EtlError("say what to forget with one of --session, --project, --before and --matching")
    for text in (*sessions, project, matching):
        if isinstance(text, str) and (not folded(text).strip() or valid_text(text) != text):
            raise EtlError("what to forget is empty, or is not valid text")
    _finish_earlier_writes(locate(db))
    with current_store(db) as con:
        request = Request(
            sessions=[session_named(con, start.strip(), script("team/forget/sessions")) for start in sessions],
            project=None if project is None else _project_named(con, project),
            before=bounds(before)["since"],
            matching=matching,
        )
        if dry_run:
            return _describe(con, request, choose(con, request))
    with updating(db) as change:
        conditions = choose(change.con, request)
        result = _describe(change.con, request, conditions)
        if not result.is_empty:
            sealed.seal(change.con, conditions, is_matching=matching is not None)
            _remove(change, conditions)
    return result.model_copy(update={"is_done": True})


def _finish_earlier_writes(paths: StorePaths) -> None:
    """Readers see the last finished state, but what a write has saved since must be shown and forgotten too."""
    if not os.access(paths.db, os.W_OK):
        return
    wait_for_writers(paths)
    with connect(paths.db) as con:
        is_cut_off = paths.finished.exists() or scrubbing.has_remains(con) or not is_finished(con)
    if is_cut_off:
        catch_up(paths, waits=True)


def _project_named(con: DuckDBPyConnection, project: str | Path) -> str | None:
    """A repository may have no sessions, and be gone from the disk."""
    try:
        return select_project(con, project)
    except EtlError:
        names = [str(project), real_path(project).as_posix()]
        if not (found := column(con, "select project from repositories where project = ? or root = ?", names)):
            raise
        return str(found[0])


def _describe(con: DuckDBPyConnection, request: Request, conditions: dict[str, str]) -> Forgotten:
    counted = ", ".join(f"(select count(*) from {table} where {sql})" for table, sql in conditions.items())
    counts = zip(conditions, con.execute(f"select {counted}").fetchall()[0], strict=True)
    preview = script("team/forget/preview").format_map(
        {table.replace(".", "_"): sql for table, sql in conditions.items()}
    )
    return Forgotten(
        project=request.project,
        before=request.before,
        sessions=[ForgottenSession(**row) for row in rows(con, preview)],
        knowledge=column(con, _ENTRIES),
        rows={table: count for table, count in counts if count},
        kept_in=column(con, "from keepers order by all"),
        transcripts=sorted(path for path in column(con, _FILES) if os.path.exists(path)),
    )


def _remove(change: Change, conditions: dict[str, str]) -> None:
    con = change.con
    con.execute(script("team/forget/record"))
    for table, condition in conditions.items():
        con.execute(f"delete from {table} where {condition}")
    con.execute(script("team/forget/bundles"))
    con.execute(f"update archived.sources set state = {forgotten.CLEAN_STATE}")
    set_setting(con, "has_forgotten", "some")
    loading.mark_missing(con, [path for path in column(con, _FILES) if not os.path.exists(path)])
    if setting(con, "team_basis") is not None:
        recount(con)
    retry_failed(con)
    change.touch_all()
    scrubbing.note_remains(con)
    assert change.paths is not None
    sidefiles.clear(change.paths, column(con, "from whole"))
