"""The words of requirements, and the spellings that count as each in the work. By rules/tables/drift.toml."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import re2
from duckdb import DuckDBPyConnection

from etl.tables import from_tables, listed_words, table
from etl.words import stem

# The drift views split requirements and work with these two expressions as well.
_SEAM = re.compile(r"(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = r"\p{Lu}*[\p{Ll}\p{Lo}]+|\p{Lu}+|\d+(?:\.\d+)*"
# To confirm is how a thing is worded. A confirmation is a thing.
_THING = re.compile(r"(?:ion|ment|[eo]r)s?$")
_LONGEST_WORD = 30


def parse_specs(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    return {"spec_word": described(con.execute("select spec_path, text from archived.spec_requirements").fetchall())}


def described(texts: Iterable[tuple[str, str]]) -> list[tuple[Any, ...]]:
    """A row for each owner and distinct word of its texts."""
    found = {
        (owner, word.lower())
        for owner, text in texts
        for word in (*re2.findall(_WORD, _SEAM.sub(" ", text)), *listed_words("drift", "rewritten"))
    }
    return [(owner, word, *_describe(word)) for owner, word in found]


@from_tables
def _describe(word: str) -> tuple[Any, ...]:
    root = _root(word)
    synonyms = [other + end for line in _lines("synonyms").get(root, ()) for other in line for end in ("", "s")]
    forms = [word] if word[0].isdigit() else sorted({*_forms(root), *synonyms})
    is_general = word in listed_words("drift", "general") or (root in _lines("general") and not _THING.search(word))
    is_everyday, libraries = word in listed_words("drift", "everyday"), _rivals(word, "libraries")
    is_filler = word in listed_words("drift", "filler")
    rivals = libraries or _rivals(word, "rivals") or None
    return root, is_filler, is_general, is_everyday, bool(libraries), rivals, [] if is_filler else forms


def _rivals(word: str, key: str) -> list[str]:
    line = next((line for line in _lines(key).get(_root(word), ()) if word in line), [])
    return [other for other in line if other != word and other not in listed_words("drift", "everyday")]


def _root(word: str) -> str:
    """The stem, with what it needs to lead back to the word: "optional" is no evidence of an "option"."""
    longer = (word[:end] for end in range(len(stem(word)), min(len(word), _LONGEST_WORD)))
    return next((root for root in (stem(word), *longer) if word in _forms(root)), word)


def _forms(root: str) -> list[str]:
    """Spelling the forms out here spares stemming the far larger other side."""
    endings = listed_words("drift", "endings")
    forms = [root + ending for ending in ("", *endings, *(root[-1] + ending for ending in ("ed", "ing", "er")))]
    if root.endswith(("i", "y")):
        forms += [root[:-1] + ending for ending in ("y", "ying", "ies", "ied")]
    elif root.endswith("e"):
        forms += [root[:-1] + ending for ending in endings if ending[0] in "aeio"]
    elif root.endswith("er") and len(root) > 5:  # The code for a marker says "mark".
        forms += _forms(root[:-2])
    return forms


@from_tables
def _lines(key: str) -> dict[str, list[list[str]]]:
    """The lines of a list of the table, by the roots of their words."""
    lines: dict[str, list[list[str]]] = {}
    for line in map(str.split, table("drift")[key]):
        for word in line:
            lines.setdefault(_root(word), []).append(line)
    return lines
