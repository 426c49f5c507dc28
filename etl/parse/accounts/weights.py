"""How much of a session's editing an account speaks for, and in which piece of work that lies."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

END = 2**31


class Edit(NamedTuple):
    seq: int
    size: int
    work: Hashable
    file: str = ""


class Weighed(NamedTuple):
    seq: int
    weight: int
    is_spread: bool


def weighed(edits: Sequence[Edit], seq: int, first: int, last: int) -> Weighed:
    """Weigh an account at `seq` that covers the edits from `first` up to `last`.

    It is placed in the piece of work that has most of those edits.
    """
    covered = edits[bisect_left(edits, (first,)) : bisect_left(edits, (last,))]
    sizes: Counter[Hashable] = Counter()
    for edit in covered:
        sizes[edit.work] += edit.size
    if not sizes:
        return Weighed(seq, 0, False)
    [(work, weight)] = sizes.most_common(1)
    return Weighed(next(edit.seq for edit in covered if edit.work == work), weight, weight < 0.6 * sizes.total())


def by_file(edits: Sequence[Edit]) -> dict[str, float]:
    """Each file's amount of change, as a share of the most changed file's."""
    sizes: Counter[str] = Counter()
    for edit in edits:
        sizes[edit.file] += edit.size
    most = max([1, *sizes.values()])
    return {file: size / most for file, size in sizes.items()}
