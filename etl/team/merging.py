"""`etl merge`: teammates' bundles into this store."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from etl.engine.change import Change
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.periods import in_utc
from etl.read import redact
from etl.resources import script
from etl.sql import literal, quoted
from etl.store import bulk, forgotten, scrubbing
from etl.store.migrations import setting
from etl.store.paths import PathLike
from etl.store.reading import column
from etl.team.bundle import SCHEMAS, TEXT_TABLES, merged_schema, tables_of
from etl.team.checking import Bundle, bundle_folders, checked
from etl.team.counting import recount
from etl.team.redacting import redacted
from etl.workers import core_count

_LABELS = ("user", "store_id", "bundle_id")
# From a bundle's columns to the store's.
_STORED = {
    "sessions": f"* replace (if({forgotten.IS_TOUCHED}, null, title) as title,"
    " coalesce(harness, 'claude-code') as harness)",  # Release 1 read no other, and did not say so.
    "facts": "* exclude (project) replace (('0x' || fact_id)::ubigint as fact_id)",
    "knowledge": "* rename (key as sent_key)",
    **dict.fromkeys(TEXT_TABLES, "* exclude (project)"),
}


class MergedBundle(BaseModel):
    """`outcome`: merged; unchanged (it was in already); outdated (a newer one replaces it); own; or refused."""

    path: Path
    outcome: Literal["merged", "unchanged", "outdated", "own", "refused"]
    user: str | None = None
    store_id: str | None = None
    project: str | None = None
    created_at: datetime | None = None
    sessions: int | None = None
    reason: str | None = None


class Merged(BaseModel):
    bundles: list[MergedBundle]


class Refused(EtlError):
    """Some bundles were refused. The others were merged, as `merged` tells."""

    def __init__(self, merged: Merged) -> None:
        refused = [bundle for bundle in merged.bundles if bundle.outcome == "refused"]
        super().__init__("\n".join(f"refused the bundle {bundle.path}: {bundle.reason}" for bundle in refused))
        self.merged = merged


class _Sent(NamedTuple):
    """A row of teammates.bundles."""

    bundle_id: str
    store_id: str
    user: str
    project: str | None
    created_at: datetime
    with_text: bool

    def is_replaced_by(self, other: "_Sent") -> bool:
        is_newer = (other.created_at, other.bundle_id) > (self.created_at, self.bundle_id)
        return other.store_id == self.store_id and other.project in (None, self.project) and is_newer


def merge(folders: PathLike | Iterable[PathLike], *, db: PathLike | None = None) -> Merged:
    """Take in these bundles, and those below these folders. The result does not depend on order or repeats.

    A damaged or too new bundle changes nothing and stops no other; `Refused` is raised when the others are in.
    """
    bundles, refused = _gather([folders] if isinstance(folders, str | os.PathLike) else folders)
    outcomes = []
    if bundles:
        with updating(db) as change:
            outcomes = _take(change, bundles)
    merged = Merged(bundles=[*outcomes, *refused])
    if refused:
        raise Refused(merged)
    return merged


def _gather(names: Iterable[PathLike]) -> tuple[list[Bundle], list[MergedBundle]]:
    found: dict[str, Path] = {}
    for name in names:
        top = Path(name).expanduser()
        if not os.path.isdir(top):
            raise EtlError(f"there is no folder at {top}; a bundle is the folder that `etl export facts` wrote")
        if not (inside := bundle_folders(top)):
            raise EtlError(f"there is no bundle in {top}; make one with: etl export facts --out DIR")
        found |= {os.path.realpath(folder): folder for folder in inside}
    with ThreadPoolExecutor(min(core_count(), 4)) as pool:
        verdicts = list(pool.map(_verdict, found.values()))
    bundles = [verdict for verdict in verdicts if isinstance(verdict, Bundle)]
    return bundles, [verdict for verdict in verdicts if isinstance(verdict, MergedBundle)]


def _verdict(folder: Path) -> Bundle | MergedBundle:
    try:
        return checked(folder)
    except EtlError as error:
        return MergedBundle(path=folder, outcome="refused", reason=str(error))


def _take(change: Change, bundles: list[Bundle]) -> list[MergedBundle]:
    con, own_id = change.con, setting(change.con, "store_id")
    known = {_Sent(*row) for row in con.execute("from teammates.bundles").fetchall()}
    offered = {_sent(bundle): bundle for bundle in bundles if bundle.manifest.store_id != own_id}
    candidates = known | set(offered)
    standing = {one for one in candidates if not any(map(one.is_replaced_by, candidates))}
    if new := sorted(standing - known):
        # Hooks show teammates' entries too, so their projects are refreshed. '' marks entries for every project.
        change.projects.update(column(con, "select distinct coalesce(project, '') from teammates.knowledge"))
        _withdraw(con, known, standing)
        for table in SCHEMAS:
            _insert(con, table, [offered[one] for one in new], standing)
        recount(con)

    def outcome(one: _Sent) -> Literal["own", "outdated", "unchanged", "merged"]:
        if one.store_id == own_id:
            return "own"
        return "outdated" if one not in standing else "unchanged" if one in known else "merged"

    return [
        MergedBundle(
            path=bundle.folder,
            outcome=outcome(_sent(bundle)),
            sessions=bundle.manifest.tables["sessions"].rows,
            **bundle.manifest.model_dump(include={"user", "store_id", "project", "created_at"}),
        )
        for bundle in bundles
    ]


def _sent(bundle: Bundle) -> _Sent:
    told = bundle.manifest
    return _Sent(told.bundle_id, told.store_id, told.user, told.project, in_utc(told.created_at), told.with_text)


def _withdraw(con: DuckDBPyConnection, known: set[_Sent], standing: set[_Sent]) -> None:
    """Delete what newer bundles replace: whole bundles, and single projects of a bundle of all projects."""
    con.execute("delete from teammates.bundles")
    bulk.insert(con, "teammates.bundles", [one._asdict() for one in sorted(standing)])
    for table in SCHEMAS if known else ():
        con.execute(f"delete from teammates.{table} where not ({script('team/standing')})")
    # A teammate who stops sending text wants the earlier text gone, from the file's bytes too.
    texts = [one for one in known if one.with_text]
    if any(not new.with_text and new.store_id == old.store_id for new in standing - known for old in texts):
        scrubbing.note_remains(con)


def _insert(con: DuckDBPyConnection, table: str, bundles: list[Bundle], standing: set[_Sent]) -> None:
    is_wanted = "true"
    if any(one.project is not None for one in standing):
        is_wanted = script("team/standing")
    if forgotten.has_any(con):
        is_wanted += f" and not ({forgotten.TEAMMATES[table]})"
    for bundle in bundles:
        told = bundle.manifest
        if table not in tables_of(told.with_text):
            continue
        labels = ", ".join(f"{literal(getattr(told, name))} as {quoted(name)}" for name in _LABELS)
        try:
            with bundle.rows(con, table) as sent:
                rows = redacted(con, sent, merged_schema(table)) if told.redaction < redact.VERSION else sent
                stored = f"select {_STORED.get(table, '*')}, project as sent_project, {labels} from ({rows})"
                con.execute(f"insert into teammates.{table} by name from ({stored}) where {is_wanted}")
        except EtlError as error:
            raise EtlError(f"{bundle.folder} changed while it was read ({error}); nothing was merged") from error
