"""What the store knows that helps someone new to a project."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from etl.engine.reading import connect
from etl.errors import EtlError
from etl.projects import select_project
from etl.store.paths import locate
from etl.store.reading import rows

RECENT_WORK = """
    select id, kind, title, status, verification, last_active_at from ledger
    where ($project is null or project = $project) and not is_epic
        and (kind <> 'session' or len(files_changed) + len(commits) > 0)
    order by last_active_at desc nulls last, id limit 10
"""
BEST_KNOWLEDGE = """
    select type, content from knowledge
    where ($project is null or project is null or project = $project) and status = 'active'
    order by source = 'user' desc, session_count desc, type = 'learned', confidence desc, confirmed_at desc nulls last,
        key
    limit 20
"""
COMMANDS = """
    select operation, folder, command_line, success_count, last_worked_at from working_commands
    where $project is null or project = $project
    qualify row_number() over (partition by operation order by success_count desc, command_line, folder, project) <= 3
    order by list_position(['test', 'build', 'lint', 'format'], operation), success_count desc, command_line, folder
"""
ACTIVITY = """
    select path, sum(read_count), sum(change_count), sum(session_count) from file_activity
    where $project is null or project = $project group by path
"""
ROOTS = """
    select root from sessions where project = $project and root is not null
    group by root order by max(ended_at) desc, root
"""


class Activity(NamedTuple):
    reads: int = 0
    changes: int = 0
    sessions: int = 0


@dataclass
class History:
    project: str | None = None
    roots: list[str] = field(default_factory=list)
    work: list[dict[str, Any]] = field(default_factory=list)
    knowledge: list[dict[str, Any]] = field(default_factory=list)
    commands: list[dict[str, Any]] = field(default_factory=list)
    activity: dict[str, Activity] = field(default_factory=dict)


def load_history(db: str | Path | None, project: str | Path | None, all_projects: bool) -> History:
    """Empty before the first run, since a checkout can be described without one."""
    if not locate(db).db.exists():
        if project is not None and not os.path.isdir(os.path.expanduser(project)):
            raise EtlError(f'no folder "{project}", and no store to look it up in; run: etl run')
        return History()
    with connect(db) as con:
        chosen = select_project(con, project, all_projects)
        if chosen is None and not all_projects:
            # A folder that is no repository is still a project if sessions ran in it.
            here = select_project(con, ".", False)
            chosen = here if rows(con, ROOTS, {"project": here}) else None
        scope = {"project": chosen}
        return History(
            project=chosen,
            roots=[row["root"] for row in rows(con, ROOTS, scope)],
            work=rows(con, RECENT_WORK, scope),
            knowledge=rows(con, BEST_KNOWLEDGE, scope),
            commands=rows(con, COMMANDS, scope),
            activity={path: Activity(*counts) for path, *counts in con.execute(ACTIVITY, scope).fetchall()},
        )
