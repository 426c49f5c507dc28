"""Tokens and estimated dollars, added up by period, project, model, session, agent or user."""

import json
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.config import config_path
from etl.errors import EtlError
from etl.ledger.reading import current_store
from etl.periods import Moment, bounds, zone_named
from etl.projects import select_project
from etl.resources import script
from etl.store.paths import PathLike
from etl.store.reading import ask, parameters, rows
from etl.text import counted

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
        unpriced = warnings(con, chosen) if total.unpriced_responses or total.client_priced_responses else []
    return CostReport(by=by, timezone=zone.key, project=chosen, rows=groups, total=total, warnings=unpriced)


def warnings(con: DuckDBPyConnection, project: str | None = None) -> list[str]:
    """The models without a price, if there are any: what became of their cost, and how to give them one."""
    found = ask(con, "ledger/unpriced", project=project)
    outcomes = {
        False: "costs leave these unpriced responses out",
        True: "their cost is the client's own figure, which is a guess if the client does not know the model either",
    }
    lines = []
    for is_client_priced, outcome in outcomes.items():
        if models := [row for row in found if row["is_client_priced"] == is_client_priced]:
            more = f" and {len(models) - 8} more" if len(models) > 8 else ""
            advice = next((_advice(row) for row in models if row["model"]), "")
            lines.append(f"no price is known for {', '.join(map(_named, models[:8]))}{more}; {outcome}{advice}")
    return lines


def _named(row: dict[str, Any]) -> str:
    name = (row["model"] or "(unnamed)") + " in fast mode" * row["is_fast"]
    return f"{name} ({counted(row['responses'], 'response')}, {row['tokens']:,} tokens)"


def _advice(row: dict[str, Any]) -> str:
    name = json.dumps(row["model"], ensure_ascii=False)
    rates = "input = IN, output = OUT" + ", fast_factor = TIMES" * row["is_fast"]
    return (
        f". To set a price, in dollars per million tokens, add `{name} = {{ {rates} }}` under [prices.models] in "
        f'{config_path()}; if it is another name of a known model, add `{name} = "MODEL"` under [prices.aliases]'
    )
