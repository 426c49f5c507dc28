"""What the report says, as the rows of the queries in queries/scripts/report/."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from etl.drift.report import SURE_FROM
from etl.store.reading import Row, ask, column

DIMENSIONS = ("model", "project", "user", "agent", "harness")
NAMED_SERIES = 6
# The finest grain whose bars are still wide enough to see on a phone, by the most days that it spans.
GRAINS = {"day": 45, "week": 7 * 45, "month": 31 * 60}


@dataclass(frozen=True)
class Scope:
    """`since` and `until` are in UTC. `limit` is the most rows in a section."""

    project: str | None
    since: datetime | None
    until: datetime | None
    zone: ZoneInfo
    limit: int


def gather(con: DuckDBPyConnection, scope: Scope, by: Sequence[str]) -> dict[str, Any]:
    """Without `by`, spend is divided by model, and by project, user and harness where there are several.

    In each section, a row's `total` is the number of rows before the limit.
    """

    def section(name: str, **more: object) -> list[Row]:
        return ask(con, f"report/{name}", **vars(scope) | {"zone": scope.zone.key}, **more)

    [totals] = section("totals")
    days = (totals["last_at"] - totals["first_at"]).days if totals["first_at"] else 0
    grain = next((grain for grain, most in GRAINS.items() if days <= most), "year")
    series = section("spend", grain=grain, series=NAMED_SERIES, first=totals["first_at"], last=totals["last_at"])
    counts = {"project": totals["projects"], "user": totals["users"], "harness": totals["harnesses"]}
    by = by or ["model", *(name for name, count in counts.items() if count > 1)]

    plans = section("plans")
    con.execute("set variable drift_specs = ?::text[]", [[plan["spec_path"] for plan in plans]])
    checked = {row["spec_path"]: row for row in section("departures", sure_from=SURE_FROM)} if plans else {}

    return {
        **{name: section(name) for name in ("work", "waste", "errors", "corrections", "knowledge", "hosts", "risky")},
        "totals": totals,
        "grain": grain,
        "spend": {name: [row for row in series if row["dimension"] == name] for name in by},
        "plans": [plan | checked[plan["spec_path"]] for plan in plans if plan["spec_path"] in checked],
        "projects": column(con, "select distinct project from sessions where project != ''"),
    }
