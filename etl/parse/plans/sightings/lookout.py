"""One requirement, with the work that is closest to it."""

import re
from dataclasses import dataclass, replace

from etl.parse.plans.claims import Claim, Reading
from etl.parse.plans.search import Index, Match, is_same_file, role_of
from etl.parse.plans.words import is_general, terms
from etl.parse.plans.work import Passage, Work

# A passage is about a requirement from the share CLOSE of its words, and plainly so from PLAIN. The bar is lower for a
# plan, since the work follows it at once and is done by its author.
CLOSE, CLOSE_IN_PLAN, PLAIN = 0.44, 0.37, 0.7
_KINDS = ("lasting", "undone", "removed", "deletion", "explanation")


@dataclass
class Sighting:
    """What the work shows of a claim.

    facts/drift.toml lists the states. `found` is what stands in the subject's place.
    """

    claim: Claim
    state: str
    passage: Passage | None = None
    found: str | None = None

    def weighing(self, weight: float) -> "Sighting":
        return replace(self, claim=replace(self.claim, weight=weight))

    def at_least(self, weight: float) -> "Sighting":
        return self.weighing(max(weight, self.claim.weight))

    def at_most(self, weight: float) -> "Sighting":
        return self.weighing(min(weight, self.claim.weight))


class Lookout:
    def __init__(self, work: Work, index: Index, reading: Reading) -> None:
        self.work, self.index, self.reading, self.is_plan = work, index, reading, reading.is_plan
        self.bar = CLOSE_IN_PLAN if self.is_plan else CLOSE
        self.matches = {kind: index.ranked(reading, reading.words, kind) for kind in _KINDS}
        self.weights = index.weights(reading.words, reading.named)
        self.specific = [word for word in reading.words if not is_general(word)]

    def share(self, kind: str) -> float:
        return self.matches[kind][0].share if self.matches[kind] else 0

    def about(self, without: str = "") -> list[Match]:
        """The work that matches the requirement apart from the name `without`. Empty if it says nothing else."""
        left_out = terms(without)
        if all(terms(word) <= left_out for word in self.specific):
            return []
        words = [word for word in self.reading.words if not terms(word) <= left_out or self.index.is_written(word)]
        matches = self.matches["lasting"] if words == self.reading.words else self.index.ranked(self.reading, words)
        return [match for match in matches if match.share >= self.bar - 0.1]

    def places(self, name: str, pattern: re.Pattern[str]) -> dict[str, list[Passage]]:
        """By kind, the passages that hold the name. A name only in an edit's unchanged lines counts as `output`."""
        found: dict[str, list[Passage]] = {}
        counts_docs = self.is_plan or self.reading.role == "docs" or not self.index.has_code
        for passage in self.index.holding(name):
            path = passage.path or ""
            if counts_docs or role_of(passage) != "docs" or is_same_file(path, self.reading.home or "."):
                if pattern.search(passage.text) or (passage.kind == "edit" and pattern.search(path)):
                    found.setdefault(passage.kind, []).append(passage)
                elif pattern.search(passage.around):
                    found.setdefault("output", []).append(passage)
        return found

    def can_miss(self, claim: Claim) -> bool:
        """Whether not finding the claim means that it is missing.

        Without a checkout, what a spec only mentions may have been there all along.
        """
        return self.is_plan or claim.is_new or self.work.checkout is not None

    def is_outdated(self, passage: Passage) -> bool:
        """Whether the work is older than the checkout's last commit. The checkout then decides what is there."""
        return bool(self.work.committed_at and passage.ts and passage.ts < self.work.committed_at)
