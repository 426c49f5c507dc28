"""Splits each session into stretches, one for each bead or feature branch that was being worked on.

Which stretch a step belongs to depends on what came before and after it, so this is a walk and not a query.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from etl.tables import pattern

_END = 2**31 - 1

_STEPS = """
select session_id, seq, thread, kind, branch from (
    select session_id, seq, thread, 'response' as kind, branch from responses
    union all
    select session_id, seq, thread, case when kind in ('edit', 'write') and outcome = 'ok' then 'edit' else '' end, null
    from actions
    union all
    select session_id, seq, thread, case when message_id = task_id then 'request' else '' end, branch from messages
)
order by session_id, seq, kind desc
"""
_MARKS = """
with others as (
    select action, 'committed', task from commit_seen where task is not null
    union all
    select action, 'commit', branch from commit_seen
    union all
    select action, 'pull_request', coalesce(branch, '#' || regexp_extract(url, '[0-9]+$'))
    from pull_request_seen where event = 'created'
    union all
    select action, 'delivery', branch from push_seen
    union all
    select action, 'delivery', null from pull_request_seen where event in ('created', 'edited', 'ready', 'merged')
),
marks as (
    -- A claim that follows a close in the same call takes over only when that bead is done.
    select
        action, event, bead as name,
        event = 'claimed' and bool_or(event = 'closed') over (partition by action order by position) as is_next
    from bead_seen
    union all
    select *, false from others
)
select * exclude (is_next) from (
    select session_id, seq, thread, is_next, event, name from marks join actions on action_id = action
    union all
    select subagents.session_id, seq, subagents.thread, false, 'launch', actions.thread
    from subagents join actions using (action_id)
    union all
    select session_id, seq, thread, false, 'switch', null
    from actions where branch is null and kind = 'shell' and contains(output, 'Switched to ')
)
order by session_id, seq, thread, is_next, event, name
"""


class Step(NamedTuple):
    seq: int
    thread: str
    kind: str
    branch: str | None


class Mark(NamedTuple):
    seq: int
    thread: str
    event: str
    name: str | None


@dataclass
class Timeline:
    """A value that changes at certain steps."""

    starts: list[int] = field(default_factory=lambda: [-1])
    values: list[str | None] = field(default_factory=lambda: [None])

    def at(self, seq: int) -> str | None:
        return self.values[bisect_right(self.starts, seq) - 1]

    def set_from(self, seq: int, value: str | None) -> None:
        kept = bisect_left(self.starts, seq)
        self.starts[kept:], self.values[kept:] = [seq], [value]

    def set_between(self, first: int, last: int, value: str | None) -> None:
        begin, end = bisect_left(self.starts, first), bisect_right(self.starts, last + 1)
        self.starts[begin:end], self.values[begin:end] = [first, last + 1], [value, self.at(last + 1)]


class Thread:
    """The steps of the main agent or of one subagent, indexed by kind."""

    def __init__(self, steps: list[Step], marks: list[Mark]) -> None:
        self.steps, self.marks = steps, marks
        self._seqs: defaultdict[object, list[int]] = defaultdict(list)
        for step in steps:
            self._seqs[step.kind].append(step.seq)
        for mark in marks:
            self._seqs["commit" if mark.event == "commit" else ("mention", mark.name)].append(mark.seq)

    def last(self, kind: object, until: int) -> int:
        seqs = self._seqs[kind]
        at = bisect_right(seqs, until)
        return seqs[at - 1] if at else -1

    def first(self, kind: object, after: int) -> int:
        seqs = self._seqs[kind]
        at = bisect_right(seqs, after)
        return seqs[at] if at < len(seqs) else _END


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    marks: defaultdict[str, list[Mark]] = defaultdict(list)
    for session_id, *mark in con.execute(_MARKS).fetchall():
        marks[session_id].append(Mark._make(mark))
    spans: list[tuple[Any, ...]] = []
    for session_id, rows in groupby(con.execute(_STEPS).fetchall(), lambda row: row[0]):
        steps = [Step._make(row[1:]) for row in rows]
        spans += [(session_id, *span) for span in split(steps, marks[session_id])]
    return {"work_spans": spans}


def split(steps: list[Step], marks: list[Mark]) -> Iterator[tuple[int, int, str | None, str | None]]:
    """(first step, last step, bead, branch) of spans that cover the session and never overlap."""
    main = Thread([step for step in steps if step.thread == "main"], [mark for mark in marks if mark.thread == "main"])
    beads, branches = {"main": _beads(main)}, _branches(main)
    launches = {mark.thread: mark for mark in marks if mark.event == "launch"}
    for name in {mark.thread for mark in marks if mark.event != "launch"} - {"main"}:
        own = [mark for mark in marks if mark.thread == name and mark.event != "launch"]
        beads[name] = _beads(Thread([step for step in steps if step.thread == name], own))

    def owner(thread: str, seq: int) -> tuple[str | None, str | None]:
        """A subagent works for whatever its parent was doing at its launch, unless it takes a bead of its own."""
        bead = None
        for _ in range(len(launches) + 2):  # Bounded, since a damaged log may link threads in a circle.
            bead = bead or (beads[thread].at(seq) if thread in beads else None)
            if thread == "main":
                break
            launch = launches.get(thread)
            thread, seq = (launch.name or "main", launch.seq) if launch else ("main", seq)
        return bead, branches.at(seq)

    starts, owners = [-1], [owner(steps[0].thread, steps[0].seq)]
    if len(beads) > 1 or len(beads["main"].starts) > 1 or len(branches.starts) > 1:
        for step in steps:
            current = owner(step.thread, step.seq)
            if current != owners[-1] and step.seq > starts[-1]:
                starts.append(step.seq)
                owners.append(current)
    for first, following, (bead, branch) in zip(starts, [*starts[1:], _END + 1], owners, strict=True):
        yield first, following - 1, bead, branch


def _beads(thread: Thread) -> Timeline:
    """A bead owns the work from its claim until another takes over, or the request that closed it ends."""
    timeline = Timeline()
    claimed: list[str] = []
    # Beads claimed with no edit between the claims. The next of them to close is the one being worked on.
    together: list[str] = []
    previous = -1
    events = [mark for mark in thread.marks if mark.event in ("claimed", "closed", "failed", "committed")]
    for (seq, is_claim), group in groupby(events, lambda mark: (mark.seq, mark.event == "claimed")):
        marks = list(group)
        names = list(dict.fromkeys(mark.name for mark in marks if mark.name))
        bead = next(name for name in names if not any(other.startswith(f"{name}.") for other in names))
        owner = timeline.at(seq)
        if is_claim:
            timeline.set_from(_start_of_claim(thread, bead, previous, seq), bead)
            together = [*together, *names] if thread.last("edit", seq) <= previous else names
            claimed = [*(name for name in claimed if name not in names), *reversed(names)]
            previous = seq
            continue
        is_busy = owner in claimed and not bead.startswith(f"{owner}.")
        is_trailer = all(mark.event == "committed" for mark in marks)
        if not is_trailer:
            claimed = [name for name in claimed if name not in names]
        if owner not in names or (owner != bead and bead.startswith(f"{owner}.")):
            if is_busy and bead not in together and not is_trailer:
                continue  # Closed in passing, as a duplicate would be.
            timeline.set_from(_start_of_unclaimed(thread, bead, previous, seq), bead)
        if timeline.at(seq) not in claimed:
            timeline.set_from(thread.first("request", seq), claimed[-1] if claimed else None)
        previous = seq
    _add_updated(thread, timeline)
    return timeline


def _start_of_claim(thread: Thread, bead: str, previous: int, seq: int) -> int:
    """Reading up on a bead is work on it; the edits and commits that finish the one before are not."""
    request = thread.last("request", seq)
    if request > previous or previous < 0:
        return max(request, 0)
    finished = max(previous, thread.last("edit", seq), thread.last("commit", seq))
    return max(min(finished + 1, seq), thread.last("response", min(seq, thread.first(("mention", bead), finished))))


def _start_of_unclaimed(thread: Thread, bead: str, previous: int, seq: int) -> int:
    """Back to the bead's first mention, or to the request in which the last edits were made."""
    mention, edit = min(seq, thread.first(("mention", bead), previous)), thread.last("edit", seq)
    request = thread.last("request", min(mention, edit) if edit > previous else mention)
    if request > previous or previous < 0:
        return max(request, 0)
    return max(min(previous + 1, seq), thread.last("response", min(mention, thread.first("edit", previous))))


def _add_updated(thread: Thread, timeline: Timeline) -> None:
    """A request that takes no bead, but updates exactly one, was spent on that one."""
    updates = [mark for mark in thread.marks if mark.event in ("updated", "commented", "reopened")]
    for request, group in groupby(updates, lambda mark: max(thread.last("request", mark.seq), 0)):
        names, last = {mark.name for mark in group}, thread.first("request", request) - 1
        if len(names) == 1 and timeline.at(request) is None and timeline.at(last) is None:
            timeline.set_between(request, last, names.pop())


def _branches(thread: Thread) -> Timeline:
    """The feature branch at each step.

    People branch after they start, so a branch also gets the earlier steps of its request.
    """
    timeline = Timeline()
    seen = _with_first_branch([step for step in thread.steps if step.kind in ("request", "response")], thread.marks)
    for _, group in groupby(seen, lambda step: thread.last("request", step.seq)):
        steps = list(group)
        stays = [list(stay) for _, stay in groupby((s for s in steps if _is_feature(s.branch)), lambda s: s.branch)]
        if stays or timeline.values[-1] is not None:
            timeline.set_from(steps[0].seq, stays[0][0].branch if stays else None)
        for left, entered in pairwise(stays):
            # The branch that a request finds checked out may be finished work, unless the request comes back to it.
            is_leftover = left[0] is steps[0] and left[0].branch != stays[-1][0].branch
            until = _last_delivery(thread, left) or (-1 if is_leftover else left[-1].seq)
            timeline.set_from(
                next(step.seq for step in steps if step.seq > until or step is entered[0]), entered[0].branch
            )
    # The recorded branch is that of the session's folder, and may lag; what git printed is surer.
    previous = -1
    for mark in thread.marks:
        if mark.event not in ("commit", "pull_request"):
            continue
        request, current = max(thread.last("request", mark.seq), 0), timeline.at(mark.seq)
        if mark.name and _is_feature(mark.name) and mark.name != current:
            if current is None:
                timeline.set_between(request, _end_of_gap(timeline, thread, mark.seq), mark.name)
            elif not mark.name.startswith("#"):
                timeline.set_between(max(request, min(previous + 1, mark.seq)), mark.seq, mark.name)
        previous = mark.seq
    return timeline


def _with_first_branch(steps: list[Step], marks: list[Mark]) -> list[Step]:
    """Some clients name no branch until git prints it. Unless a switch came first, it held from the start."""
    told = next((step for step in steps if step.branch), None)
    if not told or any(mark.event == "switch" and mark.seq < told.seq for mark in marks):
        return steps
    return [step._replace(branch=told.branch) if step.seq < told.seq else step for step in steps]


def _last_delivery(thread: Thread, stay: list[Step]) -> int | None:
    """The last commit, push or change of a pull request during these steps on one branch."""
    end = thread.first("response", stay[-1].seq)
    own = [
        mark for mark in thread.marks if mark.event in ("commit", "delivery") and mark.name in (None, stay[0].branch)
    ]
    return max((mark.seq for mark in own if stay[0].seq <= mark.seq < end), default=None)


def _end_of_gap(timeline: Timeline, thread: Thread, seq: int) -> int:
    change = timeline.starts[bisect_right(timeline.starts, seq) :][:1]
    return min([thread.first("request", seq), *change]) - 1


def _is_feature(branch: str | None) -> bool:
    return bool(branch and not pattern("git", "no_feature").fullmatch(branch))
