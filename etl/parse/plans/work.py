"""The final state of the work in some stretches of sessions, as passages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from etl.parse.plans.changes import is_within
from etl.parse.plans.words import wording
from etl.resources import script

LINES_PER_PASSAGE = 24
MAX_CHARACTERS = 40_000_000

Stretch = tuple[str, int, int | None]
"""A session, and its first and last `seq`."""


@dataclass(slots=True, eq=False)
class Passage:
    """`kind` is edit, command, commit, checkout, removed, undone, deletion, output or explanation."""

    kind: str
    path: str | None
    text: str
    """Of an edit, the lines that it brought. `around` has those that it only repeated."""
    id: str | None = None
    session_id: str | None = None
    ts: datetime | None = None
    around: str = ""
    line: int | None = None
    is_human: bool = False


class Run(NamedTuple):
    passage: Passage
    words: frozenset[str]
    name: str
    operation: str | None
    has_passed: bool


@dataclass
class Work:
    passages: list[Passage] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    is_partial: bool = False
    """Files may have changed unseen: by a subagent whose transcript is missing, by a patch, or by hand."""
    replaced: set[str] = field(default_factory=set)
    """The files that were deleted, written whole or changed by a script, so that what they lost is not known."""
    checkout: list[str] | None = None
    """The files of the checkout, where it is known."""
    committed_at: datetime | None = None


@dataclass(slots=True)
class _Hunk:
    origin: Passage
    old: str
    new: str
    now: str


def read_work(
    con: DuckDBPyConnection, stretches: Sequence[Stretch], since: datetime | None = None, spec: str = ""
) -> Work:
    """The spec itself is no evidence."""
    return read_works(con, [stretches], since, spec)[0] if stretches else Work()


def read_works(
    con: DuckDBPyConnection, groups: Sequence[Sequence[Stretch]], since: datetime | None = None, spec: str = ""
) -> list[Work]:
    """The work of each group of stretches. One query for all costs little more than one for each would."""
    works = [Work() for _ in groups]
    numbered = [(number, *stretch) for number, group in enumerate(groups) for stretch in group]
    columns = dict(zip(("works", "sessions", "starts", "ends"), map(list, zip(*numbered, strict=True)), strict=True))

    def rows(name: str, **more: object) -> Iterator[tuple[Any, ...]]:
        result = con.execute(script("drift/stretches") + script(name), {**columns, "since": since, **more})
        while batch := result.fetchmany(200):
            yield from batch

    for number, changes in groupby(rows("drift/changes", most=MAX_CHARACTERS), itemgetter(0)):
        others = (row[1:] for row in changes if not f"/{spec}".endswith(f"/{row[5]}"))
        works[number].passages += _final_state(others, works[number].replaced)
    for number, kind, id, session, ts, text, name, operation, has_passed in rows("drift/remarks"):
        work = works[number]
        if kind == "unseen":
            work.is_partial = True
        elif kind == "command":
            passage = Passage(kind, None, text, id, session, ts)
            work.runs.append(Run(passage, frozenset(text.split()), name, operation, has_passed))
            work.is_partial |= bool(wording("patches").match(text))
            if has_passed and operation not in ("read", "search", "inspect") and not wording("looks").match(text):
                work.passages.append(passage)
        elif kind in ("commit", "output"):
            work.passages.append(Passage(kind, None, text, id, session, ts))
        else:
            said = [part for part in text.split("\n\n") if part.strip()]
            work.passages += [Passage("explanation", None, p, id, session, ts, is_human=kind == "human") for p in said]
    return works


def _final_state(changes: Iterable[tuple[Any, ...]], replaced: set[str]) -> Iterator[Passage]:
    files: dict[str, list[_Hunk]] = {}
    gone: dict[str, Passage] = {}
    for action, session, ts, operation, path, old, new, is_undone in changes:
        origin = Passage("edit", path, "", action, session, ts)
        if operation != "edit" or (not old and wording("substitutes").search(new)):
            replaced.add(path)
        if operation in ("delete", "move", "copy"):
            if not is_undone:
                _relocate(files, gone, operation, origin, old if operation != "delete" else path)
            continue
        hunks = files.setdefault(path, [])
        old, new = wording("unwritten").sub("", old), wording("unwritten").sub("", new)
        if not is_undone:
            gone.pop(path, None)
            _overwrite(hunks, operation, old, new)
        origin.kind = "undone" if is_undone else "edit"
        hunks.append(_Hunk(origin, old, new, old if is_undone else new))
    yield from gone.values()
    for path in list(files):
        yield from _passages(path, files.pop(path))


def _is_meant(path: str, operand: str) -> bool:
    return is_within(path, operand) or ("*" in operand and fnmatchcase(path, operand))


def _relocate(
    files: dict[str, list[_Hunk]], gone: dict[str, Passage], operation: str, origin: Passage, source: str
) -> None:
    target = origin.path or ""
    for path in [path for path in files if source and _is_meant(path, source) and operation != "copy"]:
        if operation == "move":
            files[target + path[len(source) :]] = files.pop(path)
        else:
            _overwrite(files[path], "write", "", "")
            for hunk in files[path]:
                hunk.origin.kind = "undone"
    if operation != "copy" and source:
        gone[source] = Passage("deletion", source, source, origin.id, origin.session_id, origin.ts)
    if operation != "delete":
        gone.pop(target, None)
        files.setdefault(target, []).append(_Hunk(origin, "", *[f"{operation} {source} {target}"] * 2))


def _overwrite(hunks: list[_Hunk], operation: str, old: str, new: str) -> None:
    """Bring the earlier hunks of a file up to date."""
    holding = [hunk for hunk in hunks if old and old in hunk.now]
    dropped = set() if holding else set(_lines(old)) - set(_lines(new))
    for hunk in holding:
        hunk.now = hunk.now.replace(old, new)[: len(hunk.now) + 20 * len(new)]
    for hunk in hunks if operation == "write" or dropped else ():
        lines = [] if operation == "write" else _lines(hunk.now)
        if operation == "write" or not dropped.isdisjoint(lines):
            hunk.now = "\n".join(line for line in lines if line not in dropped)


def _passages(path: str, hunks: list[_Hunk]) -> Iterator[Passage]:
    present = {line for hunk in hunks for line in _lines(hunk.now)}
    written: set[str] = set()
    for hunk in hunks:
        origin, old, new = hunk.origin, _lines(hunk.old), _lines(hunk.new)
        before = set(old)
        brought = set(new) - before
        removed = [line for line in old if line not in present and line not in written]
        undone = [line for line in new if line in brought and line not in present]
        written |= brought
        if origin.kind == "edit":
            yield from cut(origin, "edit", path, _lines(hunk.now), before) if hunk.now else ()
            if not new:
                yield Passage("edit", path, "", origin.id, origin.session_id, origin.ts)
        yield from cut(origin, "removed", path, removed)
        yield from cut(origin, "undone", path, undone)


def cut(origin: Passage, kind: str, path: str, lines: Sequence[str], before: Iterable[str] = ()) -> Iterator[Passage]:
    before = set(before)
    for start in range(0, len(lines), LINES_PER_PASSAGE):
        # Passages overlap, so that a function is seldom parted from its comment.
        part = lines[max(0, start - LINES_PER_PASSAGE // 4) : start + LINES_PER_PASSAGE]
        text, around = ("\n".join(line for line in part if (line in before) is is_old) for is_old in (False, True))
        line = max(0, start - LINES_PER_PASSAGE // 4) + 1 if kind == "checkout" else None
        yield Passage(kind, path, text, origin.id, origin.session_id, origin.ts, around, line)


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line]
