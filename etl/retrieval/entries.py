"""Recall: the knowledge entries that answer a query, best first."""

import math
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from etl.errors import EtlError, did_you_mean
from etl.projects import select_project
from etl.retrieval import embeddings
from etl.retrieval.relevance import relevances
from etl.retrieval.weights import Standing, factors, intended_kinds
from etl.store.paths import locate
from etl.store.reading import connect, rows

LONGEST_QUERY = 10_000
TYPES = ("learned", "decision", "fact", "pattern", "investigation")
_NEW_VECTORS_UNASKED = 1000  # Some ten seconds; the entries beyond are matched by their words until a later call.

_ENTRIES = """
select * from knowledge_standing
where ($project is null or project is null or project = $project)
    and (status = 'active' or ($all and status in ('candidate', 'superseded')))
order by ts desc, key
"""


class Recalled(BaseModel):
    """An entry as recall returns it. The score is the product of the factors."""

    key: str
    type: str
    content: str
    score: float
    entities: list[str]
    kind: str
    status: str
    project: str | None
    ts: datetime | None
    factors: dict[str, float]


def recall(
    query: str = "",
    *,
    type: str | None = None,
    entities: Sequence[str] = (),
    limit: int = 10,
    recent: int | None = None,
    include_inactive: bool = False,
    semantic: bool | None = None,
    db: Path | str | None = None,
    project: Path | str | None = None,
    all_projects: bool = False,
) -> list[Recalled]:
    """The entries that answer the query, best first; none when nothing is related.

    `recent=N` gives the N latest in place of the best, and needs no query. Every one of `entities` must hold.
    `include_inactive` adds candidates and superseded entries. `semantic=True` downloads the model if need be;
    by default it is used when it is already there.
    """
    check_request(query, limit if recent is None else recent)
    if type is not None and type not in TYPES:
        raise EtlError(f'There is no type "{type}"{did_you_mean(type, TYPES) or "."} Types: {", ".join(TYPES)}.')
    if not (query.strip() or recent or type or entities):
        raise EtlError("Give words to look for, or ask for the latest entries with --recent N.")
    with connect(db) as con:
        scope = select_project(con, project, all_projects)
        entries = rows(con, _ENTRIES, {"project": scope, "all": include_inactive})

    # Filters come after relevance, so that they never change how rare a word is.
    relevant = _relevant(query, entries, semantic, db) if query.strip() else dict.fromkeys(range(len(entries)), 1.0)
    intended, now = intended_kinds(query), time.time()
    wanted = [entities] if isinstance(entities, str) else entities
    found = []
    for position, relevance in sorted(relevant.items()):
        entry = entries[position]
        if type in (None, entry["type"]) and all(_has_entity(entry["entities"], name) for name in wanted):
            standing = Standing(*(entry[field] for field in Standing._fields))
            parts = {"relevance": relevance, **factors(standing, intended, now)}
            found.append((math.prod(parts.values()), parts, entry))
    if recent is None:
        found.sort(key=lambda scored: -scored[0])
    return [
        Recalled(**entry, score=_rounded(score), factors={name: _rounded(value) for name, value in parts.items()})
        for score, parts, entry in found[: recent or limit]
    ]


def embed_entries(db: Path | str | None = None) -> None:
    """Compute the vectors that active entries lack, where recall by meaning is in use, so that no query waits."""
    if model := embeddings.find_model(None):
        with connect(db) as con:
            entries = rows(con, _ENTRIES, {"project": None, "all": False})
        embeddings.keep_vectors(model, locate(db), [entry["content"] for entry in entries], len(entries))


def check_request(query: str, limit: int) -> None:
    if len(query) > LONGEST_QUERY:
        raise EtlError(f"The query has {len(query):,} characters, and the most is {LONGEST_QUERY:,}. Shorten it.")
    if limit < 1:
        raise EtlError("Ask for at least 1 result.")


def _relevant(
    query: str, entries: list[dict[str, Any]], semantic: bool | None, db: Path | str | None
) -> dict[int, float]:
    similarity = {}
    if model := embeddings.find_model(semantic):
        contents = [entry["content"] for entry in entries]
        most_new = len(entries) if semantic else _NEW_VECTORS_UNASKED
        similarity = embeddings.similarities(model, locate(db), query, contents, most_new)
    return relevances(query, [f"{entry['content']} {' '.join(entry['tags'])}" for entry in entries], similarity)


def _has_entity(entities: list[str], name: str) -> bool:
    name = name.strip().lower()
    return any(name in (entity, entity.partition(":")[2]) for entity in entities)


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
