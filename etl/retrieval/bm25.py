"""BM25, together with how much of the query each text accounts for: a score alone cannot say "nothing fits"."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from etl.words import Concept, terms

_SATURATION = 1.2
_LENGTH_SHARE = 0.5


class Match(NamedTuple):
    score: float
    words: float
    """How many of the query's words it holds, weak words and synonyms counting for less."""
    terms: frozenset[str]
    """Those words of the query."""


def match(query: Sequence[Concept], texts: Sequence[str]) -> dict[int, Match]:
    """The texts that share a word with the query, by position."""
    wanted = {form for concept in query for form in concept.forms}
    postings: dict[str, dict[int, int]] = {form: {} for form in wanted}
    lengths = []
    for position, text in enumerate(texts):
        found = terms(text)
        lengths.append(len(found))
        for term in wanted.intersection(found):
            postings[term][position] = found.count(term)
    if not any(postings.values()):
        return {}

    population = len(texts)
    mean_length = sum(lengths) / len(lengths)
    scores: dict[int, float] = defaultdict(float)
    held: dict[int, list[str]] = defaultdict(list)
    words: dict[int, float] = defaultdict(float)
    for concept in query:
        own_rarity = rarity_of(len(postings[concept.term]), population)
        best: dict[int, tuple[float, float]] = {}
        for form, share in concept.forms.items():
            rarity = min(own_rarity, rarity_of(len(postings[form]), population))
            for position, count in postings[form].items():
                damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths[position] / mean_length)
                gain = share * rarity * count * (_SATURATION + 1) / (count + damping)
                best[position] = max(best.get(position, (0.0, 0.0)), (gain, share))
        for position, (gain, share) in best.items():
            scores[position] += concept.weight * gain
            held[position].append(concept.term)
            words[position] += concept.weight * share
    return {position: Match(scores[position], words[position], frozenset(held[position])) for position in scores}


def rarity_of(holders: int, population: int) -> float:
    # Counting 20 extra texts keeps a word from looking common in a store with only a few entries.
    return math.log(1 + (population + 20 - holders) / (max(holders, 1) + 0.5))
