"""Which texts answer a query and how well, from shared words and, where there is a model, shared meaning."""

from collections.abc import Mapping, Sequence

from etl.retrieval.bm25 import Match, match
from etl.retrieval.weights import is_intent
from etl.retrieval.words import concepts

_NO_MATCH = Match(0.0, 0.0, 0.0)


def relevances(query: str, texts: Sequence[str], similarity: Mapping[int, float]) -> dict[int, dict[str, float]]:
    asked = concepts(query)
    asked = [concept for concept in asked if not is_intent(concept.term)] or asked
    matches = match(asked, texts)
    top = max((found.score for found in matches.values()), default=1.0)
    return {p: {"relevance": m.score / top} for p, m in matches.items() if m.coverage > 0.4}
