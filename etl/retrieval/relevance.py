"""Which texts answer a query and how well, from shared words and, where there is a model, shared meaning.

Some text always scores best, so whether any is related is judged apart from the ranking. The more texts there are,
the more one of them shares with a query by chance, so each bar rises with the logarithm of their number.
benchmarks/recall measures the constants.
"""

import math
from collections.abc import Mapping, Sequence

from etl.retrieval.bm25 import Match, match
from etl.retrieval.weights import is_intent
from etl.words import Concept, concepts, is_keywords, names

_NO_MATCH = Match(0.0, 0.0, frozenset())
_UNKNOWN_QUERY = 2.0  # The shared words that it takes to make up for a query whose every word is in no text,
_UNKNOWN_NAME = 0.7  # and for a name, such as Redis, that is in none.
_LEAST_SHARE = 0.3  # Of a query's words: a long prompt shares a few with anything.
_MOST_KEYWORDS = 4
_INTENT_WORD = 0.2
_COSINE_PER_WORD = 0.04
_MOST_WORDS_BESIDE_COSINE = 3
_UNRELATED_COSINE = 0.15
_MEANING = 0.6
_NEAR_THE_BEST = 0.6


def relevances(query: str, texts: Sequence[str], similarity: Mapping[int, float]) -> dict[int, float]:
    """The related texts by position, each with a relevance of at most 1. `similarity` has the known cosines."""
    asked = _asked(query)
    if not asked:
        return {}
    matches = match(asked, texts)
    length, doubt = sum(concept.weight for concept in asked), _doubt(query, asked, matches)
    are_keywords = is_keywords(query) and len(asked) <= _MOST_KEYWORDS
    scale = math.log10(min(max(len(texts), 4), 3000))

    def is_related(position: int) -> bool:
        shared = matches.get(position, _NO_MATCH).words
        if shared >= (0.5 * length if are_keywords else max(0.8 * length, 1)):
            return True
        if position not in similarity:
            return shared >= _LEAST_SHARE * length and shared - doubt >= scale - 1.1
        by_words = _COSINE_PER_WORD * min(shared - doubt, _MOST_WORDS_BESIDE_COSINE)
        return similarity[position] + by_words >= max(0.09 + 0.115 * scale, 0.2)

    fused = _fused(matches, similarity)
    related = set(filter(is_related, fused))
    if not related:
        return {}
    # Once one text is related, the texts that score nearly as well are shown too.
    near = _NEAR_THE_BEST * max(fused[position] for position in related)
    sure = related & matches.keys()
    return {position: value for position, value in fused.items() if position in sure or value >= near}


def has_subject(query: str) -> bool:
    """False for a question such as "what went wrong?", which asks only for a kind of entry."""
    named = [concept for concept in concepts(query) if not is_intent(concept.term)]
    return bool(named) if is_keywords(query) else any(concept.weight == 1 for concept in named)


def _asked(query: str) -> list[Concept]:
    """The words to match.

    Words of intent are dropped from a sentence, but count a little among keywords, as "error" does in "error handling".
    """
    asked = concepts(query)
    named = [concept for concept in asked if not is_intent(concept.term)]
    if named and is_keywords(query):
        return [concept if concept in named else concept._replace(weight=_INTENT_WORD) for concept in asked]
    return named or asked


def _doubt(query: str, asked: Sequence[Concept], matches: Mapping[int, Match]) -> float:
    """How much the query's unknown words suggest that it is about something else, measured in shared words."""
    known = set().union(*(found.terms for found in matches.values()))
    unknown = {concept.term: concept.weight for concept in asked if concept.term not in known}
    share = sum(unknown.values()) / sum(concept.weight for concept in asked)
    return _UNKNOWN_QUERY * share + (_UNKNOWN_NAME if unknown.keys() & names(query) else 0)


def _fused(matches: Mapping[int, Match], similarity: Mapping[int, float]) -> dict[int, float]:
    """Each measure as a share of its best, so that neither outweighs the other by its unit."""
    best = max((found.score for found in matches.values()), default=1.0)
    fused = {position: found.score / best for position, found in matches.items()}
    closest = max(similarity.values(), default=0.0) - _UNRELATED_COSINE
    for position, cosine in similarity.items() if closest > 0 else ():
        meaning = max(cosine - _UNRELATED_COSINE, 0) / closest
        if meaning or position in fused:
            fused[position] = (1 - _MEANING) * fused.get(position, 0.0) + _MEANING * meaning
    return fused
