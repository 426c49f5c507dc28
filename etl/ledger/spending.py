"""Tokens and estimated dollars, added up by period, project, model, session, agent, user or harness."""

from pathlib import Path

from pydantic import BaseModel

from etl.errors import EtlError
from etl.ledger.reading import current_store, price_warnings
from etl.periods import Moment, bounds, zone_named
from etl.resources import script
from etl.store.paths import PathLike
from etl.store.reading import parameters, rows
from etl.store.scope import select_project

_LOCAL_TIME = "timezone($zone, timezone('UTC', ts))"
PERIODS = {
    "day": f"strftime({_LOCAL_TIME}, '%Y-%m-%d')",
    "week": f"strftime(date_trunc('week', {_LOCAL_TIME}), '%Y-%m-%d')",
    "month": f"strftime({_LOCAL_TIME}, '%Y-%m')",
}
GROUPS = {
    **PERIODS,
    "project": "project",
    "model": "model",
    "session": "session_id",
    "agent": "agent",
    "user": '"user"',
    "harness": "harness",
}


class Spending(BaseModel):
    """`cost_usd` leaves out unpriced responses, and is None if there are no others."""

    key: str | None
    responses: int
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    tokens_total: int
    cost_usd: float | None
    unpriced_responses: int
    incomplete_responses: int
    incomplete_cost_usd: float
    client_priced_responses: int = 0


class CostReport(BaseModel):
    by: str
    timezone: str
    project: str | None
    rows: list[Spending]
    total: Spending
    warnings: list[str]


def cost(
    by: str = "day",
    *,
    since: Moment = None,
    until: Moment = None,
    timezone: str | None = None,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> CostReport:
    """An estimate at list prices. A week is named by its Monday; `timezone` defaults to this machine's."""
    if by not in GROUPS:
        raise EtlError(f'cannot add up by "{by}"; choose from {", ".join(GROUPS)}')
    zone = zone_named(timezone)
    period = bounds(since, until, zone)
    query = script("ledger/spending").format(key=GROUPS[by], order="key" if by in PERIODS else "sum(dollars) desc")
    with current_store(db) as con:
        chosen = select_project(con, project, all_projects)
        found = rows(con, query, parameters(query, {"project": chosen, "zone": zone.key, **period}))
        *groups, total = map(Spending.model_validate, found)
        unpriced = price_warnings(con, chosen) if total.unpriced_responses or total.client_priced_responses else []
    return CostReport(by=by, timezone=zone.key, project=chosen, rows=groups, total=total, warnings=unpriced)
