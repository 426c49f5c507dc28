"""`etl repo`: the checkouts that runs read."""

import os
from dataclasses import replace
from datetime import datetime

from pydantic import BaseModel

from etl.engine.reading import connect
from etl.engine.repositories import checkouts, new_checkout
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.files import real_path
from etl.projects import repository
from etl.resources import script
from etl.store.paths import PathLike, locate
from etl.store.reading import rows
from etl.store.repositories import save
from etl.text import valid_text


class RepositoryStatus(BaseModel):
    """`is_added` is true if a person added it, and false if runs found it through its sessions.

    `sessions` counts the sessions of its project.
    """

    project: str
    root: str
    remote: str | None
    default_branch: str | None
    head: str | None
    head_at: datetime | None
    read_at: datetime | None
    is_added: bool
    is_gone: bool
    sessions: int
    commits: int
    files: int
    warning: str | None


def add_repository(folder: PathLike, db: PathLike | None = None) -> RepositoryStatus:
    """Read the git repository that holds a folder, now and at every run, and tie it to its sessions."""
    path = os.path.expanduser(folder)
    if not os.path.isdir(path):
        raise EtlError(f"there is no folder {folder}")
    if not (found := repository(path)):
        raise EtlError(f"{folder} is not in a git repository")
    if valid_text(root := found.root.as_posix()) != root:
        raise EtlError("the repository's path is not valid text; rename the folder")
    with updating(db) as change:
        checkout = new_checkout(found)
        checkout = next((one for one in checkouts(change.con) if one.root == checkout.root), checkout)
        checkout.choice, checkout.stamp = "added", None
        save(change.con, checkout)
        change.touch(checkout.project)
    return next(one for one in list_repositories(db) if one.root == checkout.root)


def list_repositories(db: PathLike | None = None) -> list[RepositoryStatus]:
    """The repositories that runs read: those that were added, and those in which sessions ran."""
    if not locate(db).db.exists():
        return []
    with connect(db) as con:
        found = rows(con, script("repository/list"))
    return [RepositoryStatus(**row, is_gone=not os.path.isdir(row["root"])) for row in found]


def remove_repository(folder: PathLike, db: PathLike | None = None) -> RepositoryStatus:
    """Stop reading a repository, which may be gone from the disk. What was read stays until it is forgotten."""
    path = real_path(folder)
    found = repository(path) if path.is_dir() else None
    listed = {one.root: one for one in list_repositories(db)}
    status = listed.get(path.as_posix()) or listed.get(found.root.as_posix() if found else "")
    if not status:
        raise EtlError(f"{folder} is not among the repositories that are read; see: etl repo list")
    with updating(db) as change:
        [checkout] = [one for one in checkouts(change.con) if one.root == status.root]
        save(change.con, replace(checkout, choice="removed"))
        if found and found.root.as_posix() == status.root:
            unwatch = "delete from archived.watched_files where starts_with(path, ?)"
            change.con.execute(unwatch, [os.path.join(found.git, "")])
        change.touch(status.project)
    return status
