"""Which texts answer a query and how well, from shared words and, where there is a model, shared meaning."""

from collections.abc import Mapping, Sequence

from etl.retrieval.bm25 import match
from etl.retrieval.weights import is_intent
from etl.retrieval.words import concepts


def relevances(query: str, texts: Sequence[str], similarity: Mapping[int, float]) -> dict[int, float]:
    """The related texts by position, each with a relevance of at most 1."""
    asked = concepts(query)
    asked = [concept for concept in asked if not is_intent(concept.term)] or asked
    matches = match(asked, texts)
    top = max((found.score for found in matches.values()), default=1.0)
    by_meaning = {position: cosine for position, cosine in similarity.items() if cosine > 0.35}
    return by_meaning | {position: found.score / top for position, found in matches.items() if found.coverage > 0.4}
