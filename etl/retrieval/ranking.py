"""Choosing and scoring the entries for a query. Plain rows, so that the command need not wait for pydantic."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

from etl.engine.reading import connect
from etl.errors import EtlError, did_you_mean
from etl.knowledge.vocabulary import TYPES
from etl.retrieval import embeddings
from etl.retrieval.relevance import has_subject, relevances
from etl.retrieval.weights import Standing, factors, intended_kinds
from etl.store.paths import locate
from etl.store.reading import Row, ask, column
from etl.store.scope import select_project
from etl.text import folded, normalised

LONGEST_QUERY = 10_000
FIELDS = ("key", "type", "content", "score", "entities", "kind", "status", "project", "user", "store_id", "ts")
# Unless meaning was asked for, the entries left after this long are matched by their words until a later call.
_EMBEDDING_SECONDS = 3
_KIND_ALONE = 0.5


def ranked(
    query: str,
    *,
    type: str | None,
    entities: Sequence[str],
    limit: int,
    recent: int | None,
    include_inactive: bool,
    semantic: bool | None,
    db: Path | str | None,
    project: Path | str | None,
    all_projects: bool,
) -> list[Row]:
    """What `recall` returns, as rows with the FIELDS and `factors`."""
    check_request(query, limit if recent is None else recent)
    if type is not None and type not in TYPES:
        raise EtlError(f'There is no type "{type}"{did_you_mean(type, TYPES) or "."} Types: {", ".join(TYPES)}.')
    if not (query.strip() or recent or type or entities):
        raise EtlError("Give words to look for, or ask for the latest entries with --recent N.")
    with connect(db) as con:
        scope = select_project(con, project, all_projects)
        entries = ask(con, "retrieval/entries", project=scope, all=include_inactive)

    # Filters come after relevance, so that they never change how rare a word is.
    relevant = _relevant(query, entries, semantic, db) if query.strip() else dict.fromkeys(range(len(entries)), 1.0)
    intended, now = intended_kinds(query), time.time()
    if intended and not has_subject(query):
        of_kind = (position for position, entry in enumerate(entries) if entry["kind"] in intended)
        relevant = dict.fromkeys(of_kind, _KIND_ALONE) | relevant
    found: list[Row] = []
    for position, relevance in sorted(relevant.items()):
        entry = entries[position]
        if type in (None, entry["type"]) and all(_has_entity(entry["entities"], name) for name in entities):
            standing = Standing(*(entry[field] for field in Standing._fields))
            parts = {"relevance": relevance, **factors(standing, intended, now)}
            found.append(entry | {"score": math.prod(parts.values()), "factors": parts})
    if recent is None:
        found.sort(key=lambda entry: -entry["score"])
    return [_shown(entry) for entry in found[: recent or limit]]


def embed_entries(db: Path | str | None = None) -> None:
    """Compute the vectors that active entries lack, where recall by meaning is in use, so that no query waits."""
    if model := embeddings.find_model(None):
        with connect(db) as con:
            contents = column(con, "select content from knowledge where status = 'active'")
        embeddings.keep_vectors(model, locate(db), list(map(normalised, contents)))


def check_request(query: str, limit: int) -> None:
    if len(query) > LONGEST_QUERY:
        raise EtlError(f"The query has {len(query):,} characters, and the most is {LONGEST_QUERY:,}. Shorten it.")
    if limit < 1:
        raise EtlError("Ask for at least 1 result.")


def _relevant(query: str, entries: list[Row], semantic: bool | None, db: Path | str | None) -> dict[int, float]:
    similarity = {}
    if model := embeddings.find_model(semantic):
        contents = [normalised(entry["content"]) for entry in entries]
        seconds = math.inf if semantic else _EMBEDDING_SECONDS
        similarity = embeddings.similarities(model, locate(db), normalised(query), contents, seconds)
    return relevances(query, [entry["searched"] for entry in entries], similarity)


def _has_entity(entities: list[str], name: str) -> bool:
    name = folded(name).strip()
    return any(name in (entity, entity.partition(":")[2]) for entity in map(folded, entities))


def _shown(entry: Row) -> Row:
    parts = {name: _rounded(value) for name, value in entry["factors"].items()}
    return {name: entry[name] for name in FIELDS} | {"score": _rounded(entry["score"]), "factors": parts}


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
