"""Text as terms: stemmed words, with identifiers both whole and split. By rules/tables/english.toml."""

import os
import re
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import Stemmer

from etl.tables import from_tables, table
from etl.text import folded, normalised

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, kana, Han, Hangul
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # \w leaves out combining accents and Indic vowel signs.
# These two stay uncompiled until a text needs them, since compiling takes longer than a hook's whole answer.
_WORD = rf"[{_UNSPACED}]+|(?:[^\W{_UNSPACED}]+|[{_MARKS}])+"
_IS_UNSPACED = rf"[{_UNSPACED}]"
_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]|[\u0300-\u036f]")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_SEAM = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
IDENTIFIER = re.compile(
    r"\b(?:[A-Za-z][a-z0-9]+[A-Z][A-Za-z0-9]+|[A-Z]{2,}[a-z]{2}[A-Za-z0-9]*|_*[A-Za-z][A-Za-z0-9]*_\w*[A-Za-z0-9])\b"
)
_SYNONYM_SHARE = 0.7
_WEAK_SHARE = 0.4

_STEMMER = Stemmer.Stemmer("english", 0)


class Concept(NamedTuple):
    """One word of a query."""

    term: str
    forms: dict[str, float]
    """The terms that match it, each with the share of the full score that such a match earns."""
    weight: float


def stem(word: str) -> str:
    word = folded(word)
    return str(_STEMMER.stemWord(_regular().get(word, word)))


def words(text: str) -> list[str]:
    text = normalised(text)
    is_plain = text.isascii() or not _FOREIGN_LETTER.search(text)
    return _ASCII_WORD.findall(text) if is_plain else re.findall(_WORD, text)


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_terms_of_word, words(text))))


def whole_terms(text: str) -> list[str]:
    """Like `terms`, but an identifier gives only its whole."""
    found = ((word, _terms_of_word(word)) for word in words(text))
    return [term for word, held in found for term in (held if _is_unspaced(word) else held[-1:])]


def weight_of(term: str) -> float:
    return _WEAK_SHARE if term in _weak() else 1.0


def concepts(query: str, *, synonyms: bool = True) -> list[Concept]:
    """The distinct words of a query that name a subject."""
    found: dict[str, dict[str, float]] = {}
    for word in words(query):
        for part in _parts(word):
            if part not in _stop():
                found.setdefault(stem(part), {}).update({stem(part): 1.0, stem(word.replace("_", "")): 1.0})
    for first, second in pairwise(words(query)):  # "work tree" finds "worktree", and "log in" finds "login".
        for word in (first, second):
            if stem(word) in found:
                found[stem(word)].setdefault(stem(first + second), 1.0)
    return [
        Concept(
            term,
            {**dict.fromkeys(_synonyms().get(term, ()) if synonyms else (), _SYNONYM_SHARE), **forms},
            weight_of(term),
        )
        for term, forms in found.items()
    ]


def is_keywords(query: str) -> bool:
    """Whether the query is a list of words to look up, rather than a sentence."""
    return not any(word.lower() in _stop() for word in words(query))


def names(query: str) -> set[str]:
    """The terms of the words that have capitals, except the first word of each sentence."""
    later = (word for sentence in re.split(r"[.!?:]\s|\n", normalised(query)) for word in words(sentence)[1:])
    return {stem(part) for word in later if word != word.lower() for part in _parts(word)}


def needles(query: str) -> list[str]:
    """For each word of a query, a folded piece that all its inflections contain, so that SQL can search for it."""
    parts = [part for word in words(query) for part in _parts(word) if part not in _stop()]
    pieces = (os.path.commonprefix([part, _STEMMER.stemWord(part)]) for part in parts)  # noqa: RUF071
    # A stem's last e or i may be missing from a form: "hope" and "hoping", "retri" and "retry".
    return list(dict.fromkeys(piece[:-1] if len(piece) > 3 and piece[-1] in "ei" else piece for piece in pieces))


@lru_cache(maxsize=200_000)
def _terms_of_word(word: str) -> tuple[str, ...]:
    parts = _parts(word)
    whole = ["".join(parts)] if len(parts) > 1 and not _is_unspaced(word) else []
    return tuple(stem(part) for part in parts + whole if part not in _stop())


def _parts(word: str) -> list[str]:
    if word.isascii() and word.islower() and "_" not in word:
        return [word]
    if _is_unspaced(word):
        return [first + second for first, second in pairwise(word)] or [word]
    return [folded(part) for part in _SEAM.split(word) if part]


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(_IS_UNSPACED, word) is not None


@from_tables
def _stop() -> frozenset[str]:
    return frozenset(table("english")["stop"].split())


@from_tables
def _regular() -> dict[str, str]:
    return {form: forms[0] for forms in map(str.split, table("english")["irregular"].split(",")) for form in forms}


@from_tables
def _weak() -> frozenset[str]:
    return frozenset(map(stem, table("english")["weak"].split()))


@from_tables
def _synonyms() -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for line in table("english")["synonyms"].splitlines():
        group = set(map(stem, line.split()))
        for term in group:
            groups.setdefault(term, set()).update(group)
    return groups
