"""The words and names of requirements and of code, made comparable. By rules/tables/drift.toml."""

import re
from functools import lru_cache, partial

from etl.tables import from_tables, listed_words, regex, table
from etl.words import stem

wording = partial(regex, "demands")

_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\x00-\x7f]+")
_TOKEN = re.compile(r"--[a-z][\w-]+|\w+", re.ASCII)
_IS_COINED = re.compile(r"^--|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_]")
# A general verb's noun is not general: "confirm" says little, but "confirmation" names a thing.
_THING = re.compile(r"(?:ion|ment|[eo]r)s?$")


def parts(text: str) -> list[str]:
    return _PART.findall(text)


def terms(text: str) -> set[str]:
    return set().union(*map(_terms_in, text.split()))


@from_tables
def _terms_in(token: str) -> tuple[str, ...]:
    return tuple(map(term, _PART.findall(token)))


@from_tables
def term(word: str) -> str:
    """One spelling for a word's forms and synonyms."""
    root = _root(word.lower())
    return _synonyms().get(root, root)


def is_coined(name: str) -> bool:
    """Whether it is an identifier or a flag. A plain word turns up in any code, so finding one says little."""
    return bool(_IS_COINED.search(name))


def identifiers(text: str) -> set[str]:
    return set().union(*map(_identifiers_in, set(text.split())))


@lru_cache(1 << 15)
def _identifiers_in(token: str) -> tuple[str, ...]:
    return tuple(filter(_IS_COINED.search, _TOKEN.findall(token)))


def is_filler(word: str) -> bool:
    return len(word) < 2 or word.lower() in listed_words("drift", "filler")


@from_tables
def is_general(word: str) -> bool:
    word = word.lower()
    return word in listed_words("drift", "general") or (stem(word) in _general() and not _THING.search(word))


def rivals(word: str) -> list[str]:
    """The words that would be another choice."""
    return [other for line in _rivals() if word in line for other in line if other != word]


def _root(word: str) -> str:
    # The stemmer leaves "marker" and "mark" apart, and "encoder" and "encode". This joins them.
    root = stem(word)
    return stem(root[:-2]) if len(root) > 5 and root.endswith(("er", "or")) else root


@from_tables
def _synonyms() -> dict[str, str]:
    return {_root(word): _root(line[0]) for line in map(str.split, table("drift")["synonyms"]) for word in line}


@from_tables
def _general() -> frozenset[str]:
    return frozenset(map(stem, table("drift")["general"]))


@from_tables
def _rivals() -> list[list[str]]:
    return [line.split() for key in ("rivals", "libraries") for line in table("drift")[key]]
