"""Brings in what the ledger needs beside transcripts: prices, commits from the git hook, and the beads file."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson
from duckdb import DuckDBPyConnection

from etl.engine.change import Change
from etl.errors import EtlError
from etl.files import file_stamp, read_text
from etl.ledger.githook import Ticket
from etl.ledger.reading import has_version, price_warnings, prices_version, queued
from etl.parse.beads.records import details_of, text
from etl.periods import in_utc
from etl.read.redact import redact
from etl.read.repository.commits import moment
from etl.sql import among
from etl.store import bulk, forgotten


def take_in(change: Change) -> None:
    if change.paths is None:
        return
    if files := queued(change.paths):
        _take_queued_commits(change, files)
    touched = "true" if change.is_rebuild else among("project", change.projects)
    roots = change.con.execute(
        f"select distinct project, root from local_sessions where {touched} order by all"
    ).fetchall()
    for project, root in roots:
        if root and Path(root).is_absolute() and file_stamp(root) != "absent":
            _read_beads_file(change, project, Path(root, ".beads", "issues.jsonl"))


def warn_of_prices(change: Change) -> None:
    change.warnings += price_warnings(change.con)


def _set_version(con: DuckDBPyConnection, project: str | None, source: str, version: str) -> None:
    con.execute("delete from archived.ledger_sources where source = ?", [source])
    con.execute("insert into archived.ledger_sources values (?, ?, ?)", [project, source, version])


def load_prices(change: Change) -> None:
    version = prices_version(change.config)
    if change.is_rebuild or not has_version(change.con, "prices", version):
        from etl.ledger.prices import PriceSettings, rate_cards

        cards = rate_cards(change.config.section("prices", PriceSettings))
        change.con.execute("delete from archived.prices")
        bulk.insert(change.con, "archived.prices", cards)
        _set_version(change.con, None, "prices", version)
    package = find_spec("genai_prices")
    if package and package.origin:
        change.watch(Path(package.origin).with_name("data.py"), None)


def _commit_row(ticket: Ticket) -> tuple[Any, ...]:
    commit = ticket.commit
    times = map(moment, (commit.authored_at, commit.committed_at, ticket.recorded_at))
    return ticket.project, None, commit.hash, commit.parents, *times, *commit[4:]


def _take_queued_commits(change: Change, files: list[Path]) -> None:
    from pydantic import TypeAdapter, ValidationError  # Slow to import, and most runs have no such commit.

    rows, form = [], TypeAdapter(Ticket)
    for file in files:
        try:
            ticket = form.validate_json(file.read_bytes())
        except FileNotFoundError:
            continue  # The previous run has just stored and removed it.
        except ValidationError:
            assert change.paths is not None
            file.replace(change.paths.side / f"damaged-commit-{file.name}")
            continue
        rows.append(_commit_row(ticket))
        change.touch(ticket.project)
        change.afterwards.append(partial(file.unlink, missing_ok=True))
    bulk.insert(change.con, "archived.commits", rows)


def _read_beads_file(change: Change, project: str, file: Path) -> None:
    change.watch(file, project)
    stamp = file_stamp(file)
    if not file.is_file() or has_version(change.con, str(file), stamp):
        return
    try:
        content = read_text(file, limit=512 << 20)
    except EtlError:
        return  # Titles and parents then come from the transcripts alone.
    beads = {row[0]: (project, *row) for row in _beads_in(content)}
    gone = forgotten.among(change.con, [f"bead {project} {bead}" for bead in beads])
    beads = {bead: row for bead, row in beads.items() if f"bead {project} {bead}" not in gone}
    change.con.execute(
        "delete from archived.beads where project = ? and bead in (select unnest(?))", [project, [*beads]]
    )
    bulk.insert(change.con, "archived.beads", list(beads.values()))
    _set_version(change.con, project, str(file), stamp)


def _beads_in(content: str) -> Iterator[tuple[Any, ...]]:

    for line in content.split("\n"):
        try:
            issue = orjson.loads(line)
        except ValueError:
            continue  # Git leaves conflict markers in this file at times.
        if not isinstance(issue, dict):
            continue
        issue = {key: redact(value) if isinstance(value, str) else value for key, value in issue.items()}
        if details := details_of(issue):
            is_closed = issue.get("status") == "closed"
            reason = text(issue.get("close_reason")) if is_closed and issue.get("close_reason") != "Closed" else None
            closed_at = _time(issue.get("closed_at") or issue.get("updated_at")) if is_closed else None
            yield *details.with_spec(), closed_at, reason, _time(issue.get("updated_at")) or closed_at


def _time(written: Any) -> datetime | None:
    try:
        return in_utc(datetime.fromisoformat(written))
    except (TypeError, ValueError, OverflowError):
        return None
