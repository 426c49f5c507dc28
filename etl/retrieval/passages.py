"""Search: passages of archived conversation that hold every word of a text."""

import re
from bisect import bisect_left
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from etl.engine.reading import connect
from etl.errors import EtlError
from etl.resources import script
from etl.retrieval.bm25 import match
from etl.retrieval.ranking import check_request
from etl.store.folding import add_folding
from etl.store.reading import Row, rows
from etl.store.scope import select_project
from etl.text import folded, valid_text
from etl.words import concepts, needles

_MOST_RANKED = 1000
_MOST_NEEDLES = 50
_PASSAGE = 300
_LEAD_IN = 100
_PHRASE_BONUS = 2.0
_SOURCES = {"conversation": 1.0, "tool_texts": 0.1}


class Passage(BaseModel):
    """The part of a message in which the words occur. For a tool call, `author` is "tool" and the id is the call's."""

    text: str
    score: float
    author: str
    ts: datetime | None
    project: str | None
    session_id: str
    message_id: str
    file: str | None
    line: int | None


def search(
    text: str,
    *,
    limit: int = 10,
    db: Path | str | None = None,
    project: Path | str | None = None,
    all_projects: bool = False,
) -> list[Passage]:
    """Passages with every word of the text in some form, best first. The exact phrase ranks higher.

    What people and agents wrote comes first; tool calls and their output fill what is left of the limit.
    """
    check_request(text, limit)
    phrase = valid_text(folded(text).strip())
    if not phrase:
        raise EtlError("Give the text to look for.")
    pieces = needles(text)[:_MOST_NEEDLES] or [phrase]
    named = {f"needle{number}": piece for number, piece in enumerate(pieces)}
    holds_every_needle = " and ".join(f"contains(lowered, ${name})" for name in named)
    found: list[tuple[float, Row]] = []
    with connect(db) as con:
        add_folding(con)
        scope = select_project(con, project, all_projects)
        values = {**named, "phrase": phrase, "project": scope, "most": min(max(limit, _MOST_RANKED), 2**31)}
        for source, weight in _SOURCES.items():
            if len(found) < limit:
                holders = rows(
                    con,
                    script("retrieval/passages").format(source=source, holds_every_needle=holds_every_needle),
                    values,
                )
                found += [(weight * score, message) for score, message in _ranked(text, holders)]
    return [
        Passage(**{**message, "text": _passage(message["text"], phrase, pieces)}, score=round(score, 3))
        for score, message in found[:limit]
    ]


def _ranked(text: str, messages: list[Row]) -> list[tuple[float, Row]]:
    asked = concepts(text, synonyms=False)
    matches = match(asked, [message["text"] for message in messages])
    scored = []
    for position, message in enumerate(messages):
        found = matches.get(position)
        # SQL finds "cat" in "location" too: keep whole words, or else the very phrase.
        if message["has_phrase"] or (found and len(found.terms) == len(asked)):
            score = (1 + (found.score if found else 0)) * (_PHRASE_BONUS if message["has_phrase"] else 1)
            scored.append((score, message))
    return sorted(scored, key=lambda pair: -pair[0])


def _passage(text: str, phrase: str, pieces: list[str]) -> str:
    """The stretch around the phrase, or else the one that holds most of the words."""
    plain = folded(text)
    if (centre := plain.find(phrase)) < 0:
        hits = [hit.start() for hit in re.finditer("|".join(map(re.escape, pieces)), plain)][:200]
        reach = _PASSAGE - _LEAD_IN
        centre = max(hits, key=lambda at: sum(piece in plain[at : at + reach] for piece in pieces), default=0)
    # Folding changes lengths.
    centre = bisect_left(range(len(text)), centre, key=lambda end: len(folded(text[:end])))
    start = max(min(centre - _LEAD_IN, len(text) - _PASSAGE), 0)
    end = start + _PASSAGE
    passage = " ".join(text[start:end].split())
    if start > 0:
        passage = "…" + re.sub(r"^\S{1,30} ", "", passage)
    if end < len(text):
        passage = re.sub(r" \S{1,30}$", "", passage) + "…"
    return passage
