"""The passage of a plan, a pull request, a commit or a closing summary that says how the work was done."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import dropwhile, groupby, takewhile

from etl.parse.accounts.grades import FAIR, GOOD, Graded, shortened
from etl.parse.accounts.statements import FILE, Statement, closed, statements
from etl.parse.accounts.titles import naming_words
from etl.parse.prose.sentences import sentences
from etl.tables import listed_words, pattern

LONGEST = 600
_ENOUGH = 200
_MOST_POINTS = 5

_EMPTY_BOX = re.compile(r"^ *[-*] \[ \].*\n?", re.MULTILINE)
_STEP = re.compile(r"(?i)(?:(?:step|phase|task|part|fix|change) \w{1,2}|\d+[a-z]?)(?:[.:)]| [—–-]) +(.+)")
_PLACE = re.compile(rf" *\([^()]*[./`][^()]*\)|(?: (?:[—–-]|in|to) )?(?<![\w`]){FILE.pattern}(?![\w(])(?: [—–-] |: )?")
_POINTS_BACK = re.compile(r"(?i)(?:\S+ ){0,2}(?:both|that|th[eo]se|they|them|it|each|instead)\b").match
_SECTION = re.compile(r"^(#{1,4}) +(.+)", re.MULTILINE)
_ENGLISH = re.compile(r"(?i)\b(?:the|and|with|this|that|done|now|is|are|to|of)\b").search


def of_description(text: str) -> Graded:
    """A commit's or pull request's author puts first what matters most, so it is read from its start."""
    said = list(statements(_EMPTY_BOX.sub("", text), is_report=False))
    how = _from_how(said)
    first = len(said) - len(how) if how else _first_change(said)
    if first is None:
        last = [one for one in said[1:] if one.paragraph == said[-1].paragraph and not one.is_item]
        return _graded(said if _length(said) <= LONGEST else said[:1] + last, not _ENGLISH(text))
    # Of a long account of the problem, the first sentence will do.
    opening = said[: first if _length(said[:first]) <= _ENOUGH and not how else min(first, 1)]
    opening = [one for one in opening if len(one.text) <= LONGEST / 2]
    passage = _fitting(opening + _passage(said[first:]))
    return _graded(passage, any(one.is_change and _says_how(one) for one in passage))


def of_summary(text: str, files: Mapping[str, float]) -> Graded:
    """The approach in a closing summary, from its first statement of a change. Only in English is that recognised.

    `files` has, by name, each file's amount of change as a share of the most changed file's.
    """
    said = list(statements(_EMPTY_BOX.sub("", text), is_report=True))
    main = [name for name, size in files.items() if size >= 0.5]
    said = [
        one._replace(is_side=False) if one.file in main or any(name in one.text for name in main) else one
        for one in said
        if files.get(one.file or "", 1) >= 0.25
    ] or said
    said = _from_how(said) or said
    first = _first_change(said)
    if first is None:
        return _graded([one for one in said if one.is_change or not _ENGLISH(text)], False)
    return _graded(_passage(said[first:]), True)


def of_plan(text: str) -> Graded:
    """A plan's section on the approach, else the aim in its opening. If that is short, its steps are added."""
    said = list(statements(text, is_report=False))
    opening = _section(said)
    aim = [*dropwhile(lambda one: not _is_aim(one), opening)]
    core = _passage(_section(_from_how(said))) or [one for one in aim[:3] if one.paragraph == aim[0].paragraph]
    steps = list(_steps(text))[: _MOST_POINTS + 1]
    if len(steps) > 1 and _length(core) < 1.5 * _ENOUGH:
        outline = closed("Steps: " + "; ".join(steps), LONGEST - _length(core) - 5)
        return _graded([*core, Statement(outline)], bool(core))
    rest = [one for one in said[len(opening) :] if one.is_change and one not in core]
    passage = core + _passage(rest) if _length(core) < _ENOUGH / 2 else core
    return _graded(passage, len(core) > 1 or _length(core) > 0.75 * _ENOUGH)


def gist(approach: str) -> str:
    """The first sentence that says how, else the first."""
    how = (one.text for one in statements(approach, is_report=False) if _says_how(one) and one.is_change)
    return next(how, "".join(sentences(approach)[:1]))


def _section(said: list[Statement]) -> list[Statement]:
    return list(takewhile(lambda one: one.heading == said[0].heading, said))


def _first_change(said: list[Statement]) -> int | None:
    """The index of the first statement of a change, or of the sentence before it if it refers back to that."""
    changes = [at for at, one in enumerate(said) if one.is_change and not (at and one.is_side)]
    first = min(changes, key=lambda at: len(said[at].text) > _ENOUGH and not _says_how(said[at]), default=None)
    if first and said[first - 1].paragraph == said[first].paragraph and _POINTS_BACK(said[first].text):
        return first - 1
    return first


def _from_how(said: list[Statement]) -> list[Statement]:
    """From the first section that is headed as the approach and tells of a change."""
    at = 0
    for heading, group in groupby(said, lambda one: one.heading):
        section = list(group)
        if pattern("accounts", "how_headings").search(heading) and any(one.is_change for one in section):
            is_late = sum(one.is_change for one in said[:at]) > 1
            return [] if is_late else said[at:]
        at += len(section)
    return []


def _passage(said: list[Statement]) -> list[Statement]:
    """The first paragraph and, while that says little, what follows. Of lists, the point of each item."""
    points = [list(group) for _, group in groupby(said, lambda one: one.paragraph)]
    passage: list[Statement] = []
    while points and not points[0][0].is_item and not _is_enough(passage):
        point = points.pop(0)
        if not passage or (any(one.is_change for one in point) and not point[0].is_side):
            passage += point
    if _is_enough(passage):
        return passage
    leads = [
        point[: 1 + next((at for at, one in enumerate(point[:2]) if one.is_change), len(point[0].text) < 60)]
        for at, point in enumerate(points)
        if (not at and not passage)
        or (
            not point[0].is_side
            and (any(one.is_change for one in point[:2]) or (point[0].is_item and point[0].heading == said[0].heading))
        )
    ]
    # Two of each section go before the third of any.
    turns: Counter[str] = Counter()
    ranks = []
    for lead in leads:
        ranks.append(turns[lead[0].heading] // 2)
        turns[lead[0].heading] += 1
    chosen = sorted(sorted(range(len(leads)), key=ranks.__getitem__)[:_MOST_POINTS])
    return passage + [one for at in chosen for one in leads[at]]


def _steps(plan: str) -> Iterator[str]:
    """A plan's steps: its outermost numbered headings, except lists of problems.

    A heading that says little is replaced by the first change stated under it.
    """
    _, *parts = _SECTION.split(plan)
    is_problem = pattern("accounts", "problem_headings").search
    above: dict[int, str] = {}
    for marks, heading, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        above = {level: one for level, one in above.items() if 1 < level < len(marks)}
        is_apart = any(_STEP.match(one) or is_problem(one) for one in above.values())
        above[len(marks)] = heading
        if is_apart or not (step := _STEP.match(heading.replace("**", ""))):
            continue
        name = _PLACE.sub("", step[1]).strip(" :—–-\r")
        if pattern("accounts", "other_headings").search(name):
            continue
        if len(naming_words(name)) < 2:
            name = next((one.text for one in statements(text, is_report=False) if one.is_change), "")
        if name and not pattern("accounts", "side_work").search(name):
            yield shortened(name, 130).rstrip(".")


def _is_aim(one: Statement) -> bool:
    is_order = one.text.partition(" ")[0].lower() in listed_words("accounts", "verbs") and not one.is_item
    return is_order or bool(pattern("accounts", "aims").search(one.text)) or (one.is_change and one.text[:5] == "This ")


def _is_enough(passage: list[Statement]) -> bool:
    return _length([one for one in passage if _says_how(one)]) >= _ENOUGH


def _says_how(one: Statement) -> bool:
    """That something is fixed does not."""
    return not one.text.startswith(("Fix", "Address", "Resolve")) or " by " in one.text


def _length(said: list[Statement]) -> int:
    return sum(len(one.text) + 1 for one in said)


def _fitting(passage: list[Statement]) -> list[Statement]:
    kept: list[Statement] = []
    for one in passage:
        if _length(kept) + len(one.text) > LONGEST:
            break
        if not any(one.text.rstrip(".") in earlier.text for earlier in kept):
            kept.append(one)
    return kept


def _graded(passage: list[Statement], is_how: bool) -> Graded:
    told = " ".join(one.text for one in _fitting(passage))
    return Graded(told, GOOD if is_how and len(told) >= 80 else FAIR) if told else Graded()
