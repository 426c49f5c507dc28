"""What a hook tells an agent beside a prompt. Nobody asked, so the bar is higher than recall's."""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path

from etl.hooks.choosing import MOST_IN_PASSING, best
from etl.hooks.index import Index, Row
from etl.hooks.marking import marked, notes
from etl.hooks.told import Told
from etl.retrieval.bm25 import rarity_of
from etl.store.paths import StorePaths
from etl.words import IDENTIFIER, weight_of, whole_terms

_LONGEST_PROMPT = 2000
_MOST_WEIGHED = 12
_LINK = re.compile(r"https?://\S+")
_FULL_EVIDENCE = 3.0
_LEAST_EVIDENCE = 1.5
_BAR = 0.28


def about_prompt(paths: StorePaths, cwd: Path, prompt: str, told: Told) -> str:
    chosen = best(bearing(prompt, Index(paths, cwd)))
    return marked(notes(told.claim(chosen[:MOST_IN_PASSING])))


def bearing(prompt: str, index: Index) -> list[tuple[float, Row]]:
    """The entries that clearly bear on the prompt, each with a relevance of at most 1.

    The two must share rare words, preferably side by side, or a name from the code. The shared words must also be a
    large part of both, because a long text shares a few rare words with anything.
    """
    prompt = _LINK.sub(" ", prompt[:_LONGEST_PROMPT])
    said = [term for term in whole_terms(prompt) if len(term) > 1 and not term.isdigit()]

    @cache
    def weight(term: str) -> float:
        return weight_of(term) * rarity_of(index.count(term), len(index)) / rarity_of(1, len(index))

    asked, pairs, names = set(said), set(map(frozenset, pairwise(said))), set(IDENTIFIER.findall(prompt))
    shares = defaultdict[int, float](float)
    for term in sorted(asked):
        gain = weight(term)
        for position in index.holders(term):
            shares[position] += gain
    found = []
    for position in sorted(shares, key=lambda at: -shares[at])[:_MOST_WEIGHED]:
        entry, share = index.entry(position), shares[position]
        content = entry["content"]
        own = whole_terms(content)
        named = [name for name in names.intersection(IDENTIFIER.findall(content)) if _is_code(name, content)]
        share += 2 * sum(map(weight, whole_terms(" ".join(named))))
        phrases = sum(min(map(weight, pair)) for pair in pairs.intersection(map(frozenset, pairwise(own))))
        of_prompt, of_entry = (min(share / sum(map(weight, whole)), 1) for whole in (asked, {*own} or asked))
        evidence = min(share + phrases, _FULL_EVIDENCE)
        relevance = evidence / _FULL_EVIDENCE * of_prompt**0.6 * of_entry**0.4
        if evidence >= _LEAST_EVIDENCE and relevance >= _BAR:
            found.append((relevance, entry))
    return found


def _is_code(name: str, content: str) -> bool:
    """Whether the name is an identifier. GitHub looks like the name of a type, so such a name must be in backticks."""
    return "_" in name or name[0].islower() or any(name in span for span in content.split("`")[1::2])
