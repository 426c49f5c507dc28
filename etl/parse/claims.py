"""What each claim asserts, chooses and gives up, as terms that can be compared. By rules/tables/claims.toml."""

import re
from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from etl.tables import from_tables, listed_words, pattern, table
from etl.words import stem

_SHORTEST_HEAD = 12
# Dots and slashes inside a word belong to it, as in a file name.
_WORD = re.compile(r"[^\s!-\-:-@\[-^{-~—–“”…→]+")
# A name is a number or an identifier: claims that differ in names are about different things.
_NAME = re.compile(r"[\d_./]")


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    claims = con.execute("select claim_id, project, content from claims where topic is null").fetchall()
    return {"claim_terms": [(claim, project, *_read(content)) for claim, project, content in claims]}


def _read(content: str) -> tuple[Any, ...]:
    text = content.lower().replace("`", "").replace("*", "").replace("’", "'")
    text = pattern("claims", "openers").sub("", pattern("claims", "contractions").sub(" not", text))
    end = pattern("claims", "head_ends").search(text, _SHORTEST_HEAD)
    head = text[: end.start()] if end else text
    is_negative = len(pattern("claims", "negations").findall(head)) % 2 == 1
    terms = _terms(text)
    names = list(filter(_NAME.search, terms))
    return text, is_negative, terms or None, names, _terms(head) or None, _after("chooses", head), _after("drops", text)


def _after(cues: str, text: str) -> str | None:
    found = re.search(rf"(?:{pattern('claims', cues).pattern}) (?:using |the |an? )*(?P<thing>\S+)", text)
    return next(iter(_terms(found["thing"])), None) if found else None


def _terms(text: str) -> list[str]:
    return list(filter(None, map(_term, _WORD.findall(text))))


@from_tables
def _term(written: str) -> str:
    word = written.strip("./")
    if word in listed_words("claims", "ignored"):
        return ""
    return word if _NAME.search(word) else _same().get(stem(word), stem(word))


@from_tables
def _same() -> dict[str, str]:
    return {stem(word): stem(other) for word, other in table("claims")["same"].items()}
