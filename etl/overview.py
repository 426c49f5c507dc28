"""What a store holds, what it lost, and whether its runs keep up."""

from datetime import UTC, datetime
from typing import Any

from duckdb import DuckDBPyConnection

from etl.automation import Survey
from etl.distill.spending import spending
from etl.engine.holdings import totals, warnings
from etl.engine.layout import stored_graph
from etl.engine.reading import connect
from etl.ledger.reading import price_warnings
from etl.schedule.state import noted_scheduler, status_lines
from etl.store import runlog
from etl.store.migrations import setting
from etl.store.paths import PathLike, locate
from etl.store.reading import Row, ask, rows

CLEAN_UP_DAYS = 30
WARNING_DAYS = 20


def status(db: PathLike | None = None) -> dict[str, Any]:
    """What `etl status --json` prints: the store's totals, its last run, losses, unknown records and warnings."""
    paths = locate(db)
    runs = runlog.recent(paths)
    parts = Survey(paths).parts(asks_scheduler=noted_scheduler(paths) is not None)
    with connect(db) as con:
        graph = stored_graph(con)
        return {
            "db": str(paths.db),
            "bytes": paths.db.stat().st_size,
            "format": int(setting(con, "format") or 0),
            "totals": totals(con, graph),
            **rows(con, "select min(started_at) as first_at, max(ended_at) as last_at from sessions")[0],
            "teammates": rows(
                con,
                'select count(distinct "user") as users, count(*) as bundles,'
                " (select count(*) from sessions where store_id is not null) as sessions from teammates.bundles",
            )[0],
            "files": rows(
                con,
                "select count(*) as read, count(*) filter (is_missing) as missing,"
                " count(*) filter (is_waiting) as waiting from sources",
            )[0],
            "last_run": runs[0] if runs else None,
            "schedule": status_lines(paths),
            "automation": [{"name": part.name, "state": part.state, "standing": part.standing} for part in parts],
            "distill": _distilling(con),
            "losses": rows(
                con,
                "select kind, count(*) as count, min(concat_ws(':', file, line)) as example"
                " from ingest_issues group by kind order by count desc, kind",
            ),
            "unknown_records": rows(con, "select * from unknown_records order by records desc, version, type"),
            "warnings": [*_lateness(runs), *graph.left_out, *warnings(con, graph), *price_warnings(con)],
        }


def findings(db: PathLike) -> Row:
    """What a newcomer is told that the history came to."""
    with connect(db) as con:
        return ask(con, "store/findings")[0]


def _distilling(con: DuckDBPyConnection) -> dict[str, Any]:
    """Counting what is pending reads all prose, so that is None until a model has been used."""
    spent = spending(con)
    if not (spent["answers"] or spent["cost_usd"]):
        return {"pending": None, **spent}
    from etl.distill.pending import pending
    from etl.distill.selecting import select, settings_with

    return {"pending": len(pending(con, select(con, settings_with(), all_projects=True))), **spent}


def _lateness(runs: list[dict[str, Any]]) -> list[str]:
    """Runs started by hooks read single sessions, so they do not show that the rest was read."""
    whole = [run for run in runs if not run.get("error") and not run.get("is_queued")]
    days = (datetime.now(UTC) - whole[0]["started_at"]).days if whole else 0
    if days < WARNING_DAYS:
        return []
    return [
        f"the last whole run was {days} days ago, and Claude Code deletes transcripts after {CLEAN_UP_DAYS};"
        " run: etl run"
    ]
