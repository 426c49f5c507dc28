"""What the store knows that helps someone new to a project."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from etl.engine.reading import connect
from etl.errors import EtlError
from etl.resources import script
from etl.store.paths import locate
from etl.store.reading import Row, ask
from etl.store.scope import select_project


class Activity(NamedTuple):
    reads: int = 0
    changes: int = 0
    sessions: int = 0


@dataclass
class History:
    project: str | None = None
    roots: list[str] = field(default_factory=list)
    work: list[Row] = field(default_factory=list)
    knowledge: list[Row] = field(default_factory=list)
    commands: list[Row] = field(default_factory=list)
    activity: dict[str, Activity] = field(default_factory=dict)


def load_history(db: str | Path | None, project: str | Path | None, all_projects: bool) -> History:
    """Empty before the first run, since a checkout can be described without one."""
    if not locate(db).db.exists():
        if project is not None and not os.path.isdir(os.path.expanduser(project)):
            raise EtlError(f'no folder "{project}", and no store to look it up in; run: etl run')
        return History()
    with connect(db) as con:
        chosen = select_project(con, project, all_projects)
        # A folder that is no repository is still a project if sessions ran in it.
        named = chosen or select_project(con, ".", all_projects)
        roots = [row["root"] for row in ask(con, "projects/roots", project=named) if named and row["root"]]
        chosen = named if roots else chosen
        activity = con.execute(script("context/activity"), {"project": chosen}).fetchall()
        return History(
            project=chosen,
            roots=roots,
            work=ask(con, "context/work", project=chosen),
            knowledge=ask(con, "context/knowledge", project=chosen),
            commands=ask(con, "context/commands", project=chosen),
            activity={path: Activity(*counts) for path, *counts in activity},
        )
