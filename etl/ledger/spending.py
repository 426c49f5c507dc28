"""Tokens and estimated dollars, added up by period, project, model, session, agent or user."""

from pathlib import Path

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.config import config_path
from etl.errors import EtlError
from etl.ledger.periods import Moment, bounds, zone_named
from etl.ledger.reading import current_store
from etl.projects import select_project
from etl.store.paths import PathLike
from etl.store.reading import rows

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
}
_SPENDING = """
with chosen as (
    select *, {key} as key, cost_usd::decimal(38, 10) as dollars
    from usage
    where ($project is null or project = $project)
        and ($since is null or ts >= $since) and ($until is null or ts < $until)
)
select
    grouping(key) = 1 as is_total,
    key,
    count(*) as responses,
    coalesce(sum(columns('^(input|output|cache_write|cache_read)_tokens$|^tokens_total$')), 0),
    case when count(*) = 0 then 0 else round(sum(dollars), 6) end as cost_usd,
    count(*) - count(dollars) as unpriced_responses,
    count(*) filter (not is_final) as incomplete_responses,
    coalesce(round(sum(dollars) filter (not is_final), 6), 0) as incomplete_cost_usd
from chosen
group by rollup (key)
order by is_total, {order}, key
"""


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
    query = _SPENDING.format(key=GROUPS[by], order="key" if by in PERIODS else "sum(dollars) desc")
    with current_store(db) as con:
        chosen = select_project(con, project, all_projects)
        found = rows(con, query, {"project": chosen, **period, **({"zone": zone.key} if by in PERIODS else {})})
        *groups, total = map(Spending.model_validate, found)
        unpriced = warnings(con, chosen) if total.unpriced_responses else []
    return CostReport(by=by, timezone=zone.key, project=chosen, rows=groups, total=total, warnings=unpriced)


def warnings(con: DuckDBPyConnection, project: str | None = None) -> list[str]:
    """One line that names the models without a price, if there are any."""
    found = con.execute(
        "select model, sum(responses), sum(tokens_total) from unpriced_models"
        " where $project is null or project = $project group by all order by 3 desc, 1",
        {"project": project},
    ).fetchall()
    if not found:
        return []
    named = [f"{model} ({count:,} response{'s' * (count != 1)}, {tokens:,} tokens)" for model, count, tokens in found]
    more = f" and {len(named) - 8} more" if len(named) > 8 else ""
    return [
        f"no price is known for {', '.join(named[:8])}{more}; costs leave these unpriced responses out. "
        f"Upgrade genai-prices, or give a price under [prices] in {config_path()}"
    ]
