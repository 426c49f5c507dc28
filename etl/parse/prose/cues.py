"""The weighted wording in rules/tables/, matched in one pass over a sentence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import re2

from etl.tables import from_tables, table

# re2 builds its automaton as it goes, and starts again when this much is used up.
AUTOMATON_BYTES = 64 << 20

_NOTHING = r"\A\z."
_CODE_SPAN = re.compile(r"`[^`\n]*`")


class Cue(NamedTuple):
    kind: str
    name: str
    weight: int = 0


class Reading(NamedTuple):
    """The cues of one sentence."""

    cues: frozenset[Cue]
    weight: int
    gain: int  # Of the cues that count for it.
    is_filler: bool


class Expressions:
    """Regular expressions that are all tried in one pass."""

    def __init__(self, expressions: Iterable[str]) -> None:
        options = re2.Options()
        options.max_mem = AUTOMATON_BYTES
        self._set = re2.Set.SearchSet(options)
        for expression in expressions:
            self._set.Add(expression)
        self._set.Compile()

    def matching(self, text: str) -> Sequence[int]:
        """Return the indexes of those that match."""
        return self._set.Match(text.encode("utf-8", "replace")) or ()


class CueSet:
    """Cues that are looked for together.

    Word lists and free patterns have an automaton each: in one their states multiply, and take long to build.
    """

    def __init__(self, tables: Mapping[Cue, Mapping[str, Any]]) -> None:
        self._cues = list(tables)
        self._words = Expressions(map(_word_expression, tables.values()))
        self._patterns = Expressions(map(_pattern_expression, tables.values()))
        self._reading = lru_cache(maxsize=1 << 14)(self._weigh)

    def read(self, lines: str) -> Reading:
        """Return the cues in the writer's own words. Each line is a sentence."""
        text = own_words(lines)
        return self._reading(*self._words.matching(text), *self._patterns.matching(text))

    def _weigh(self, *indexes: int) -> Reading:
        cues = frozenset([self._cues[index] for index in indexes])
        weights = [cue.weight for cue in cues]
        gain = sum([weight for weight in weights if weight > 0])
        return Reading(cues, sum(weights), gain, "filler" in [cue.kind for cue in cues])


def own_words(sentence: str) -> str:
    """Empty the code spans, so that no cue is found inside one, and straighten apostrophes."""
    return (_CODE_SPAN.sub("``", sentence) if "`" in sentence else sentence).replace("’", "'")


def weight(cues: Iterable[Cue]) -> int:
    return sum([cue.weight for cue in cues])


@from_tables
def cue_set(file: str, *kinds: str) -> CueSet:
    """Return the tables of these kinds in rules/tables/`file`.toml, ready to match."""
    return CueSet(
        {Cue(kind, entry["name"], entry.get("weight", 0)): entry for kind in kinds for entry in table(file)[kind]}
    )


def _word_expression(entry: Mapping[str, Any]) -> str:
    starts = (("phrases", r"\b"), ("openers", "^"))
    parts = [rf"{start}(?:{'|'.join(entry[key])})(?:\W|$)" for key, start in starts if key in entry]
    return "(?im)" + "|".join(parts) if parts else _NOTHING


def _pattern_expression(entry: Mapping[str, Any]) -> str:
    return "(?m)" + "|".join(f"(?:{pattern})" for pattern in entry["patterns"]) if "patterns" in entry else _NOTHING
