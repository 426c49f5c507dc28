"""Finding words and names in the passages of some work."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, partial
from heapq import nlargest
from typing import NamedTuple

from etl.parse.plans.claims import Reading
from etl.parse.plans.words import is_general, term, terms, wording
from etl.parse.plans.work import Passage
from etl.tables import from_tables

LASTING = ("edit", "command", "checkout", "commit")
# Factors on a word's weight: for a general word, for part of a name, for a match in the unchanged lines around an edit,
# and for a match elsewhere in the same file.
_GENERAL, _NAMED, _AROUND, _IN_FILE = 0.25, 1.7, 0.7, 0.3
_CANDIDATES = 200


class Match(NamedTuple):
    share: float
    passage: Passage


def role_of(passage: Passage) -> str:
    return passage.kind if passage.path is None else _role_of_file(passage.path)


@from_tables
def _role_of_file(path: str) -> str:
    kinds = (("plan", "plan_file"), ("docs", "prose_file"), ("tests", "test_file"))
    return next((role for role, key in kinds if wording(key).search(path)), "code")


def is_same_file(path: str, named: str) -> bool:
    """A plan may give a file's whole path, only its end, or "..." for a part.

    A folder stands for its files, and README for README.md.
    """
    named = named.removeprefix("~/").rpartition("../")[2]
    start, gap, end = named.partition("...")
    if gap and not start.endswith("["):
        return bool(re.search(f"{re.escape(start)}.*{re.escape(end)}{'' if end.endswith('/') else '$'}", f"/{path}"))
    if named.endswith("/") or "." not in named.rpartition("/")[2]:
        return f"/{named.strip('/').lower()}/" in f"/{path.lower()}/" or f"/{named}." in f"/{path.upper()}"
    is_longer = "/" in path or named.startswith("/") or ":" in named
    return f"/{path}".endswith(f"/{named}") or (is_longer and f"/{named}".endswith(f"/{path}"))


class Index:
    """Only the `wanted` terms are kept, so its size follows the requirements and not the work."""

    def __init__(self, passages: list[Passage], wanted: set[str]) -> None:
        self.passages = passages
        self.roles = [role_of(passage) for passage in passages]
        # By term, the passages that have it, and those that have it only in their path or in repeated lines.
        self.anywhere: dict[str, set[int]] = defaultdict(set)
        self.only_near: dict[str, set[int]] = defaultdict(set)
        by_kind: dict[str, set[int]] = defaultdict(set)
        for number, passage in enumerate(passages):
            own = wanted & terms(passage.text)
            near = (wanted & terms(f"{passage.around} {passage.path or ''}")) - own
            for found in own | near:
                self.anywhere[found].add(number)
            for found in near:
                self.only_near[found].add(number)
            by_kind["lasting" if passage.kind in LASTING else passage.kind].add(number)
        by_kind.pop("output", None)
        self.by_kind, self.lasting = by_kind, by_kind["lasting"]
        self.files = {passage.path: passage for passage in passages if passage.kind == "edit" and passage.path}
        self.lost = [passage for passage in passages if passage.kind in ("undone", "deletion")]
        self.has_code = any(self.roles[number] == "code" for number in self.lasting)
        self.paths = [passage.path for passage in passages]
        self._spread = cache(lambda one: len(self.lasting & self.anywhere[one]))

    def holding(self, text: str) -> list[Passage]:
        """The passages that have every word of a text, the latest first."""
        found = [self.anywhere[one] for one in terms(text)]
        numbers = sorted(set.intersection(*found), reverse=True) if found else []
        return [self.passages[number] for number in numbers if self.roles[number] != "plan"]

    def is_written(self, word: str) -> bool:
        return not self.lasting.isdisjoint(self.anywhere[term(word)])

    def weights(self, words: Iterable[str], named: Collection[str]) -> dict[str, float]:
        """Each word's share of the whole weight. Rare words and the words of names weigh most."""
        found: dict[str, float] = {}
        for word in dict.fromkeys(words):
            count = self._spread(term(word))
            weight = 1 - 0.7 * math.log(count) / math.log(len(self.lasting) + 1) if count else 1
            weight *= _GENERAL * (1 if count else 0.4) if is_general(word) else 1
            weight *= _NAMED if count and word in named else 1
            found[term(word)] = max(weight, found.get(term(word), 0))
        total = sum(found.values())
        return {one: weight / total for one, weight in found.items()}

    def ranked(self, reading: Reading, words: Iterable[str], kind: str = "lasting") -> list[Match]:
        """The passages of a kind with the largest share of the words. `lasting` joins the kinds that are work."""
        if not self.by_kind[kind]:
            return []
        weights = self.weights(words, reading.named)
        holders = {one: self.anywhere[one] & self.by_kind[kind] for one in weights}
        files = {one: set(map(self.paths.__getitem__, numbers)) for one, numbers in holders.items()}
        shares: dict[int, float] = defaultdict(float)
        for one, weight in weights.items():
            near = self.only_near[one]
            for number in holders[one]:
                shares[number] += weight * _AROUND if number in near else weight
        found = []
        for number in nlargest(_CANDIDATES, sorted(shares, reverse=True), shares.__getitem__):
            share, path = shares[number], self.paths[number]
            rest = sum(weight for one, weight in weights.items() if path in files[one]) - share if path else 0
            fit = self._fit(reading, number) if kind != "explanation" else 1
            if share >= 0.1 and fit and self.passages[number].text:
                found.append((round((share + _IN_FILE * rest) * fit, 4), number))
        return [Match(share, self.passages[number]) for share, number in nlargest(8, found)]

    def _fit(self, reading: Reading, number: int) -> float:
        path, role = self.passages[number].path, self.roles[number]
        if reading.home and path and is_same_file(path, reading.home):
            return 1
        if role == "plan" or (reading.role and role != reading.role) or (reading.home or "").isupper():
            return 0
        if role == "docs" and not reading.role and self.has_code and not reading.is_plan:
            return 0.4  # Docs that mention it are weak evidence, unless docs were asked for.
        if role == "commit":
            return 0.35 if self.files else 0.6
        return 0.8 if reading.home or (role != "code" and not reading.role) else 1


def spelled(name: str) -> re.Pattern[str]:
    """The name in any case, and with or without its underscores and hyphens."""
    return re.compile("[_.-]?".join(map(re.escape, re.findall(r"\d+|[^\W\d]+", " ".join(_pieces(name))))), re.I)


def _pieces(name: str) -> list[str]:
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)


def exactly(name: str) -> re.Pattern[str]:
    """Flags are often declared without their dashes."""
    bare = re.escape(name.removeprefix("--"))
    return re.compile(
        rf"""(?:--|["']){bare}(?![\w-])""" if name.startswith("--") else rf"{bare}(?<!\w{bare})(?!\w)", re.A
    )


def best_lines(text: str, weights: Mapping[str, float]) -> list[tuple[float, int, str]]:
    """The lines by the share of the words that they hold, with their places."""
    scored = [
        (sum(map(weights.__getitem__, sorted(held.intersection(weights)))), at, line)
        for at, (line, held) in enumerate(_terms_by_line(text))
    ]
    return sorted(scored, key=lambda one: (-one[0], one[1]))


@partial(from_tables, most=256)
def _terms_by_line(text: str) -> list[tuple[str, set[str]]]:
    return [(line, terms(line[:600])) for line in text.split("\n")]


def likeness(name: str, other: str) -> float:
    own, others = terms(name), terms(other)
    return len(own & others) / len(own | others) if own else 0
