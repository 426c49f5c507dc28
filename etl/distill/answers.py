"""Checking answers and storing them, from a model or from a file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson
from duckdb import DuckDBPyConnection
from pydantic import BaseModel, Field, ValidationError

from etl.config import describe_invalid
from etl.distill.checks import Witness, checked, link_repeats
from etl.distill.pending import pending, worded
from etl.distill.requests import Request, Selection, unfenced
from etl.engine.change import Change
from etl.engine.reading import connect
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.files import read_text
from etl.periods import now
from etl.read.redact import redact, redact_json
from etl.resources import script
from etl.store import bulk, forgotten
from etl.store.reading import ask, column


class Answer(BaseModel):
    """One line of a file of answers. A call that failed has no `answer`, and may still have cost something."""

    id: str = Field(max_length=200)
    model: str = Field("unknown", max_length=200)
    answer: Any = None
    cost_usd: float | None = Field(None, ge=0, le=1e6)
    called_at: datetime | None = None


@dataclass
class Tally:
    """`skipped` counts the answers that were already stored."""

    answered: int = 0
    skipped: int = 0
    items: int = 0
    void: int = 0
    doubted: int = 0
    cost_usd: float = 0.0
    pending: int = 0
    warnings: list[str] = field(default_factory=list)


def read_answers(file: Path, tally: Tally) -> Iterator[Answer]:
    for number, line in enumerate(read_text(file, 1 << 30, errors="replace").split("\n"), 1):
        try:
            if line.strip():
                yield Answer.model_validate_json(line)
        except ValidationError as error:
            tally.warnings.append(f"{file}:{number}: skipped: {describe_invalid(error).removeprefix(': ')}")


def import_answers(answers: Iterable[Answer], db: Path, selection: Selection, tally: Tally) -> None:
    """Store answers to earlier requests. The requests are made again, since an answer is checked against its own."""
    with connect(db) as con:
        stored = set(column(con, "select request_id from added.answers"))
        given = list(answers)
        wanted = [answer for answer in given if answer.id not in stored]
        ids = {answer.id for answer in wanted}
        requests = worded(con, [request for request in pending(con, selection) if request.id in ids] if ids else [])
    tally.skipped += len(given) - len(wanted)
    known = {request.id: request for request in requests}
    if unknown := [answer.id for answer in wanted if answer.id not in known]:
        more = f" and {len(unknown) - 1:,} more" * (len(unknown) > 1)
        tally.warnings.append(f'skipped the answer to "{unknown[0]}"{more}: no request here has that id')
    store([answer for answer in wanted if answer.id in known or answer.called_at], known, db, tally)


def store(answers: list[Answer], requests: Mapping[str, Request], db: Path, tally: Tally) -> None:
    """Keep the answers that fit their schema, and what every call cost. Then derive what follows."""
    if not answers:
        return
    with updating(db) as change:
        con = change.con
        done = set(column(con, "select request_id from added.answers"))
        counted = set(con.execute("select request_id, called_at from added.model_calls").fetchall())
        witness_of = lru_cache(1)(lambda session: _witness(con, session))
        kept, calls = [], []
        for answer in answers:
            request, row = requests.get(answer.id), None
            if answer.id in done:
                tally.skipped += 1
                continue
            if request and not (answer.called_at and answer.answer is None) and not is_forgotten(con, request):
                witness = witness_of(request.subject) if request.pieces else Witness(request.prompt.split("\n§"))
                row = _row(con, request, answer, witness, tally)
            if request and row:
                kept.append(row)
                done.add(answer.id)
                _follow(change, request)
            if row or (answer.called_at and (answer.id, answer.called_at) not in counted):
                calls.append((answer.id, redact(answer.model), answer.cost_usd, answer.called_at or now(), bool(row)))
                tally.cost_usd += answer.cost_usd or 0
        bulk.insert(con, "added.answers", kept)
        bulk.insert(con, "added.model_calls", calls)
        con.execute(script("distill/supersede"))
        tally.answered += len(kept)


def _witness(con: DuckDBPyConnection, session: str) -> Witness:
    return Witness(row["text"] for row in ask(con, "distill/session_texts", session=session))


def is_forgotten(con: DuckDBPyConnection, request: Request) -> bool:
    """`etl forget` may have run since the request was made."""
    whole = "select 1 from added.forgotten_sessions where is_whole and list_contains(?, session_id)"
    sources = [piece.source for piece in request.pieces]
    return forgotten.has_any(con) and bool(forgotten.among(con, sources) or column(con, whole, [request.sessions]))


def _row(
    con: DuckDBPyConnection, request: Request, answer: Answer, witness: Witness, tally: Tally
) -> dict[str, Any] | None:
    try:
        given = unfenced(answer.answer) if isinstance(answer.answer, str) else answer.answer
        text = redact_json({"items": request.extractor.items_of(given)})
    except (EtlError, orjson.JSONDecodeError) as error:
        tally.warnings.append(f'skipped the answer to "{answer.id}": {error}')
        return None
    items = [checked(request, values, witness) for values in orjson.loads(text)["items"]]
    if request.extractor.name == "knowledge":
        link_repeats(items, ask(con, "distill/rivals", sources=list({item.source for item in items})))
    tally.items += len(items)
    tally.void += sum(bool(item.void) for item in items)
    tally.doubted += sum(bool(item.doubt and not item.void) for item in items)
    return {
        "request_id": request.id,
        "kind": request.extractor.name,
        "version": request.extractor.version,
        "subject": request.subject,
        "project": request.project,
        "sessions": request.sessions,
        "sources": list(dict.fromkeys(piece.source for piece in request.pieces)),
        "model": redact(answer.model),
        "cost_usd": answer.cost_usd,
        "answered_at": answer.called_at or now(),
        "answer": text,
        "items": orjson.dumps([asdict(item) for item in items]).decode(),
    }


def _follow(change: Change, request: Request) -> None:
    change.touch(request.project)
    if request.pieces:
        change.con.execute("insert into archived.stale_sessions values (?, true)", [request.subject])
