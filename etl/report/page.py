"""Filling the templates, and writing the page."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from etl.errors import EtlError
from etl.files import write_atomic
from etl.ledger.reading import current_store
from etl.periods import Moment, bounds, zone_named
from etl.report import wording
from etl.report.charts import spend_chart
from etl.report.contents import DIMENSIONS, Scope, gather
from etl.store.paths import PathLike, locate
from etl.store.scope import select_project
from etl.text import counted, dollars, printable

DEFAULT_FILE = "etl-report.html"


def render_report(
    *,
    by: str | Sequence[str] = (),
    since: Moment = None,
    until: Moment = None,
    timezone: str | None = None,
    limit: int = 10,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> str:
    """The report as HTML. `by` names the charts of spend, and `limit` is the most rows in a section."""
    by = [by] if isinstance(by, str) else by
    if unknown := [name for name in by if name not in DIMENSIONS]:
        raise EtlError(f'cannot divide spend by "{unknown[0]}"; choose from {", ".join(DIMENSIONS)}')
    if limit < 1:
        raise EtlError("the limit must be 1 or more")
    zone = zone_named(timezone)
    period = bounds(since, until, zone)
    with current_store(db) as con:
        chosen = select_project(con, project, all_projects)
        scope = Scope(project=chosen, zone=zone, limit=min(limit, 2**31), **period)
        contents = gather(con, scope, by)
    return _filled(scope, contents)


def write_report(
    out: PathLike = DEFAULT_FILE,
    *,
    by: str | Sequence[str] = (),
    since: Moment = None,
    until: Moment = None,
    timezone: str | None = None,
    limit: int = 10,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> Path:
    """Write the report, and return its path. It quotes transcripts, so a new file is private to the user."""
    path = Path(os.path.abspath(os.path.expanduser(out)))
    if os.path.isdir(path):
        path /= DEFAULT_FILE
    if os.path.realpath(path) == os.path.realpath(locate(db).db):
        raise EtlError(f"{out} is the store; give --out another file, such as {DEFAULT_FILE}")
    if os.path.exists(path) and not os.path.isfile(path):
        raise EtlError(f"{out} is not a regular file; to print the page, give --out -")
    page = render_report(
        by=by,
        since=since,
        until=until,
        timezone=timezone,
        limit=limit,
        db=db,
        project=project,
        all_projects=all_projects,
    )
    write_atomic(path, page, private=True)
    return path


def _filled(scope: Scope, contents: dict[str, Any]) -> str:
    names = wording.short_names(contents["projects"])
    for series in contents["spend"].get("project", ()):
        series["name"] = names.get(series["name"], series["name"])
    templates = Environment(
        loader=PackageLoader("etl.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        dollars=dollars,
        percent=wording.percent,
        counted=counted,
        rounded=wording.rounded,
        duration=wording.duration,
        series_name=wording.series_name,
        day=lambda moment: wording.day_name(moment, scope.zone),
        short=lambda project: names.get(project, project),
    )
    templates.globals.update(
        contents,
        scope=scope,
        spend_chart=spend_chart,
        now=datetime.now(UTC),
        first_at=scope.since or contents["totals"]["first_at"],
        last_at=scope.until - timedelta(microseconds=1) if scope.until else contents["totals"]["last_at"],
    )
    return templates.get_template("page.html").render()


def _as_text(value: object) -> object:
    """Escaping leaves control characters in, and some of those reorder the text around them."""
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
