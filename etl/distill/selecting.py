"""The settings of a run of `etl distill`, and which work it is about."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from etl.config import load_config
from etl.distill.requests import Selection
from etl.periods import Moment, bounds, now
from etl.sections import DistillSettings
from etl.store.reading import session_named
from etl.store.scope import select_project

QUIET = timedelta(minutes=30)  # A session is over when nothing has happened in it for this long.


def settings_with(**given: Any) -> DistillSettings:
    """The config file's [distill], overridden by the values that are not None."""
    config = load_config()
    own = config.sections.get("distill", {}) | {name: value for name, value in given.items() if value is not None}
    return config._replace(sections={"distill": own}).section("distill", DistillSettings)


def select(
    con: DuckDBPyConnection,
    settings: DistillSettings,
    project: str | Path | None = None,
    all_projects: bool = False,
    since: Moment = None,
    sessions: Sequence[str] = (),
    kinds: Sequence[str] = (),
) -> Selection:
    return Selection(
        select_project(con, project, all_projects or bool(sessions)),
        bounds(since)["since"],
        now() - QUIET,
        [session_named(con, start) for start in sessions],
        kinds,
        request_characters=settings.request_characters,
    )
