"""Which of the store's projects a command is about."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from etl.errors import EtlError
from etl.projects import Repository, folder_key, guessed_layout, holds, plain_path, project_of, repository

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# When the chosen checkout has no sessions, the last function here is given advice on what to run. The CLI adds one
# that prints it; callers from Python get none.
when_empty: list[Callable[[str], None]] = []


def select_project(con: "DuckDBPyConnection", project: str | Path | None, all_projects: bool = False) -> str | None:
    """The project that a command is about, or None for all.

    `project` is a folder, on this disk or not, or a project's name. Without it, the working directory's repository.
    """
    if all_projects:
        return None
    folder = os.path.expanduser(project if project is not None else ".")
    absolute = plain_path(folder) if folder[1:2] == ":" else Path(os.path.abspath(folder)).as_posix()
    on_disk = os.path.isdir(folder)
    own = project_of(folder) if on_disk else None
    if project is None and own is None:
        return None
    known: list[tuple[str, str | None, str | None]] = con.execute(
        "select distinct project, root, cwd from sessions where project is not null order by all"
    ).fetchall()
    names = {name for name, _, _ in known}
    if own in names:
        return own
    found = repository(folder) if on_disk else None
    places = {*map(folder_key, (absolute, guessed_layout(absolute)[0], found.root.as_posix() if found else absolute))}
    for name, root, cwd in known:
        top, start = folder_key(root or ""), folder_key(cwd or "")
        # A session may start in the folder above its repository. That folder still does not name the project.
        if name == str(project) or top in places or (start in places and not top.startswith(f"{start}/")):
            return name
    if on_disk:
        if found and when_empty:
            when_empty[-1](_advice(con, found))
        return own or absolute
    endings = sorted(name for name in names if name.endswith(f"/{project}"))
    if len(endings) == 1:
        return endings[0]
    if endings:
        raise EtlError(f'"{project}" could be {" or ".join(endings)}; give one of them')
    raise EtlError(
        f"no folder or project \"{project}\"; list them with: etl sql 'select distinct project from sessions'"
    )


def _advice(con: "DuckDBPyConnection", found: Repository) -> str:
    if con.execute("select 1 from repositories where root = ?", [found.root.as_posix()]).fetchall():
        return "No session belongs to this checkout yet. Read its transcripts with: etl run"
    folder = "." if holds(found.worktree.as_posix(), Path.cwd().as_posix()) else "DIR"
    return (
        "No session belongs to this checkout yet. Read new transcripts with `etl run`, and tie those that were"
        f" recorded at another path to it with `etl repo add {folder}`."
    )
