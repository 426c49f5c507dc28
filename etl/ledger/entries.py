"""Reading the ledger: entries, their totals, and the commits that belong to none."""

from datetime import UTC, datetime
from math import fsum
from pathlib import Path

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.errors import EtlError, did_you_mean
from etl.ledger.reading import current_store
from etl.ledger.sums import as_one
from etl.ledger.wording import OUTCOMES
from etl.periods import Moment, bounds, zone_named
from etl.resources import script
from etl.store.paths import PathLike
from etl.store.reading import Row, ask, grouped, rows
from etl.store.scope import select_project

_COUNTED = """
select id, title, epic_id, is_epic, project, status, outcome, verification,
    coalesce(completed_at, last_active_at) as ts, tokens_total, cost_usd, unpriced_responses, client_priced_responses,
    active_seconds, len(commits) as commits, shares, ticket
"""
_SEARCHED = (
    *("id", "title", "epic_id", "original_description", "acceptance_criteria", "spec_path", "approach_taken"),
    *("key_decisions", "lessons_learned", "files_changed", "branches", "pull_requests", "ticket"),
)


class Commit(BaseModel):
    hash: str
    message: str
    timestamp: datetime | None
    files: list[str]


class Orphan(Commit):
    project: str


class Entry(BaseModel):
    """A row of the `ledger` view. Times are UTC."""

    id: str
    kind: str
    title: str
    epic_id: str | None
    is_epic: bool
    project: str | None
    status: str
    started_at: datetime | None
    completed_at: datetime | None
    last_active_at: datetime | None
    duration_seconds: int
    active_seconds: int
    responses: int
    unpriced_responses: int
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    tokens_total: int
    cost_usd: float | None
    booked_under: str | None
    iterations: int
    files_changed: list[str]
    files_created: list[str]
    commits: list[Commit]
    branches: list[str]
    pull_requests: list[str]
    original_description: str | None
    acceptance_criteria: str | None
    spec_path: str | None
    approach_taken: str | None
    evaluation: str | None
    key_decisions: list[str]
    lessons_learned: list[str]
    sessions: list[str]
    harness: str | None
    model: str | None
    models: list[str]
    verification: str
    has_unbacked_test_claim: bool
    user: str | None = None
    client_priced_responses: int = 0
    incomplete_responses: int = 0
    outcome: str = "unknown"
    outcome_reason: str | None = None
    pull_request_number: int | None = None
    ticket: str | None = None


class Totals(BaseModel):
    entries: int
    done: int
    verified: int
    commits: int
    active_seconds: int
    tokens_total: int
    cost_usd: float | None
    unpriced_responses: int


class EpicTotals(Totals):
    epic_id: str
    title: str | None
    project: str | None


class MonthTotals(Totals):
    month: str | None


class UserTotals(Totals):
    """Work that several people had a part in is an entry of each, with that person's part of its figures."""

    user: str | None


class OutcomeTotals(Totals):
    outcome: str


class Stats(BaseModel):
    totals: Totals
    by_epic: list[EpicTotals]
    by_month: list[MonthTotals]
    by_user: list[UserTotals]
    client_priced_responses: int = 0
    by_outcome: list[OutcomeTotals] = []


def ledger_entries(
    *,
    since: Moment = None,
    until: Moment = None,
    epic: str | None = None,
    search: str | None = None,
    limit: int | None = None,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> list[Entry]:
    """Entries, newest first. `search` keeps those that hold all of its words, in any case."""
    with current_store(db) as con:
        found = ask(con, "ledger/entries", **_choice(con, since, until, epic, project, all_projects))
    if search is not None:
        words = search.casefold().split()
        found = [row for row in found if (text := _searchable(row)) and all(word in text for word in words)]
    return [Entry.model_validate(row) for row in found[:limit]]


def ledger_entry(
    id: str, *, db: PathLike | None = None, project: str | Path | None = None, all_projects: bool = False
) -> Entry:
    """The entry of a bead, a branch, a pull request (`#12` or its address) or a session (any unique start of its id).

    A ticket (`ENT-221`, `#123`) gives its entry, or the sum of its several as one of the kind `ticket`.
    A long-lived branch gives the sum of the entries on it.
    It is looked for in every project. If several have it, `project` or the working directory decides.
    """
    with current_store(db) as con:
        found = entries_named(con, id)
        if not found:
            raise EtlError(_no_entry(con, id))
        if len(found) > 1 and (chosen := select_project(con, project, all_projects)):
            found = [row for row in found if row["project"] == chosen] or found
    if len(found) > 1 and len({row["project"] for row in found}) == 1:
        if found[0]["fit"] == "ticket":
            found = [as_one(found, id=found[0]["ticket"], kind="ticket")]
        elif found[0]["fit"] == "branch":
            title = f"{len(found)} pieces of work on {id}"
            of_one = dict.fromkeys(("approach_taken", "original_description", "ticket", "pull_request_number"))
            found = [as_one(found, id=id, kind="branch", title=title, **of_one)]
    if len(found) > 1:
        places = ", ".join(f"{row['id']} in {row['project']}" for row in found[:5])
        raise EtlError(f'"{id}" fits {len(found)} entries ({places}); give the whole id, or --project')
    return Entry.model_validate(found[0])


def entries_named(con: DuckDBPyConnection, id: str) -> list[Row]:
    return ask(con, "ledger/named", id=id, number=id.removeprefix("#").removeprefix("pr-")) if id else []


def ledger_stats(
    *,
    since: Moment = None,
    until: Moment = None,
    epic: str | None = None,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> Stats:
    """Totals of the chosen entries. An entry counts whole, in the month of its end; an epic counts itself too."""
    with current_store(db) as con:
        chosen = _choice(con, since, until, epic, project, all_projects)
        found = rows(con, f"{_COUNTED} from ({script('ledger/entries')})", chosen)
        epic_ids = {row["epic_id"] for row in found}
        by_parent = grouped(found, lambda row: (row["project"], row["epic_id"] or row["id"]))
        epics = {key: group for key, group in by_parent.items() if key[1] in epic_ids or group[0]["is_epic"]}
        # A ticket goes by the title of its largest entry.
        by_size = sorted(found, key=lambda row: row["tokens_total"])
        titles = {(row["project"], row[name]): row["title"] for name in ("ticket", "id") for row in by_size}
        if not epics.keys() <= titles.keys():
            titles = dict(con.execute("select (project, id), title from beads").fetchall()) | titles
    zone = zone_named(None)
    months = grouped(found, lambda row: row["ts"] and f"{row['ts'].replace(tzinfo=UTC).astimezone(zone):%Y-%m}")
    by_epic = [
        EpicTotals(project=key[0], epic_id=key[1], title=titles.get(key), **_totals(group))
        for key, group in epics.items()
    ]
    users = grouped([row | share for row in found for share in row["shares"]], lambda row: row["user"])
    by_user = [UserTotals(user=user, **_totals(group)) for user, group in users.items()]
    outcomes = grouped(found, lambda row: row["outcome"])
    return Stats(
        by_outcome=[OutcomeTotals(outcome=name, **_totals(outcomes[name])) for name in OUTCOMES if name in outcomes],
        by_user=sorted(by_user, key=lambda one: (-(one.cost_usd or 0), one.user or "")),
        client_priced_responses=sum(row["client_priced_responses"] for row in found),
        totals=Totals(**_totals(found)),
        by_epic=sorted(by_epic, key=lambda one: (-(one.cost_usd or 0), one.epic_id, one.project or "")),
        by_month=[MonthTotals(month=month, **_totals(months[month])) for month in sorted(months, key=str)],
    )


def orphan_commits(
    *,
    since: Moment = None,
    until: Moment = None,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> list[Orphan]:
    """Commits that the git hook recorded outside any session and without a Task-Id trailer, newest first."""
    with current_store(db) as con:
        found = ask(con, "ledger/orphans", **_choice(con, since, until, None, project, all_projects))
    return [Orphan.model_validate(row) for row in found]


def _choice(
    con: DuckDBPyConnection,
    since: Moment,
    until: Moment,
    epic: str | None,
    project: str | Path | None,
    everywhere: bool,
) -> Row:
    # A look-up by id is not held to the working directory's project.
    chosen = select_project(con, project, everywhere or (epic is not None and project is None))
    return {"project": chosen, "epic": epic, **bounds(since, until)}


def _searchable(row: Row) -> str:
    parts = [row[name] or "" for name in _SEARCHED] + [f"{one['hash']} {one['message']}" for one in row["commits"]]
    return "\n".join(part if isinstance(part, str) else "\n".join(part) for part in parts).casefold()


def _no_entry(con: DuckDBPyConnection, id: str) -> str:
    known = con.execute("select id, list_contains(sessions, ?) from ledger order by id", [id]).fetchall()
    if holding := [name for name, has_session in known if has_session]:
        return f"the work of session {id} is in {', '.join(holding)}; show one of those"
    return f'no ledger entry "{id}" (list them with: etl ledger list){did_you_mean(id, [name for name, _ in known])}'


def _totals(found: list[Row]) -> Row:
    sums = {
        name: sum(row[name] for row in found)
        for name in ("commits", "active_seconds", "tokens_total", "unpriced_responses")
    }
    dollars = round(fsum(row["cost_usd"] or 0 for row in found), 6)
    return sums | {
        "entries": len(found),
        "done": sum(row["status"] == "done" for row in found),
        "verified": sum(row["verification"] == "pass" for row in found),
        "cost_usd": None if sums["unpriced_responses"] and not dollars else dollars,
    }
