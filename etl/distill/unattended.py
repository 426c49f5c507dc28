"""Distilling nightly or after a session, for the projects and within the daily budget of the config file."""

import os
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from etl.config import load_config
from etl.distill.answers import Tally
from etl.distill.requests import Selection
from etl.distill.runs import answer_pending
from etl.distill.selecting import select, settings_with


def distill_chosen(db: Path, ended: str | None = None) -> Tally:
    """All that is pending in the chosen projects, or only what concerns the session that has `ended`."""
    settings, folder = settings_with(), load_config().path.parent

    def choose(con: DuckDBPyConnection) -> list[Selection]:
        places = {name: folder / os.path.expanduser(name) for name in settings.projects}
        chosen = [select(con, settings, place if place.is_dir() else name) for name, place in places.items()]
        return [replace(selection, sessions=[ended]) for selection in chosen] if ended else chosen

    return answer_pending(db, settings, choose, is_unattended=True)
