"""The step that finds the checkouts, and has those read whose branches have moved."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from duckdb import DuckDBPyConnection

from etl.engine.change import Change
from etl.engine.packs import digest
from etl.errors import EtlError
from etl.projects import Repository, mapped_project, repository
from etl.read.redact import VERSION as REDACTION
from etl.read.redact import redact
from etl.read.repository import VERSION
from etl.read.repository.graph import stamps
from etl.read.repository.objects import commits_named
from etl.resources import script
from etl.store.reading import column, rows
from etl.store.repositories import Checkout, load_repository, save
from etl.tables import table

# Work may start from a commit that is a little older than its session.
MARGIN = timedelta(days=7)


def read_repositories(change: Change) -> None:
    if change.paths is None:
        return
    con = change.con
    known = checkouts(con)
    starts = con.execute(script("repository/starts")).fetchall()
    for root in sorted({root for _, roots, _, _ in starts for root in roots} - {one.root for one in known}):
        if found := _on_disk(root):
            known.append(new_checkout(found))
    firsts: dict[str, datetime] = {project: first for project, _, first, _ in starts if first}
    adrift = {project for project, roots, _, _ in starts if not roots}
    made = {project: commits for project, _, _, commits in starts}
    for old in known:
        one = replace(old)
        if found := _on_disk(old.root) if old.choice != "removed" else None:
            one = _in_its_place(con, one, found)
        mapped = mapped_project(one.root, change.config.sections.get("projects", {}))
        one.project = mapped or one.remote or one.root
        if found:
            # A session that ran in no repository on this disk may turn out to belong to this one.
            own = firsts.keys() if one.choice == "added" else firsts.keys() & {one.project, *adrift}
            first = min((firsts[project] for project in own), default=None)
            _read(change, one, found, first and max(first, datetime.min + MARGIN) - MARGIN, made.get(one.project))
            change.warnings += filter(None, [one.warning])
        if one != old:
            save(con, one)
            change.projects |= {one.project, old.project}


def checkouts(con: DuckDBPyConnection) -> list[Checkout]:
    query = "from archived.repositories where choice is distinct from 'replaced' order by root"
    return [Checkout(**row) for row in rows(con, query)]


def new_checkout(found: Repository) -> Checkout:
    root, remote = found.root.as_posix(), found.remote and redact(found.remote)
    return Checkout(digest(root, remote), remote or root, root, remote)


def _on_disk(root: str) -> Repository | None:
    found = repository(root) if os.path.isabs(root) else None
    return found if found and found.root == Path(root) else None


def _in_its_place(con: DuckDBPyConnection, old: Checkout, found: Repository) -> Checkout:
    """The checkout that is now in this folder. With a new remote and without the old head, it is another one."""
    new = new_checkout(found)
    with suppress(EtlError):
        if old.remote and old.head and new.remote != old.remote and not commits_named(found.root, [old.head]):
            save(con, replace(old, choice="replaced"))
            return replace(new, choice=old.choice)
    return replace(old, remote=new.remote)


def _read(change: Change, one: Checkout, found: Repository, since: datetime | None, made: int | None) -> None:
    """`made` counts the sessions' commits, which may be on no branch. A failed read is repeated at each change."""
    files, reader = stamps(found.git), digest(VERSION, REDACTION, table("repository"))
    stamp = f"{reader} {digest(files, made or 0)}"
    if stamp == one.stamp and not (since and (one.since is None or since < one.since)):
        return
    change.watched |= {(path, one.project): own for path, own in files.items()}
    is_anew = bool(one.stamp and not one.stamp.startswith(reader))
    one.since, one.warning = min(filter(None, (since, one.since)), default=None), None
    named = column(change.con, script("repository/named"), [one.project])
    try:
        load_repository(change.con, one, found, named, is_anew=is_anew)
        one.stamp = stamp
    except EtlError as error:
        one.stamp, one.warning = None, redact(str(error).partition("\n")[0])
