"""The checked-out branch, for clients that record it once or never: from git's output, and from the reflog."""

import os
import re
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from etl.errors import EtlError
from etl.git import git
from etl.projects import repository
from etl.read.values import moment_of

TELLING = re.compile(r"\bgit (?:status|commit|checkout|switch)\b")
ELSEWHERE = re.compile(r"\b(?:cd|pushd|ssh|docker) |\bgit -C")
TOLD = re.compile(
    r"^(?:Switched to (?:a new |and reset )?branch '(\S+)'|On branch (\S+)|## (\S+)\.\.\.\S"
    r"|\[(\S+) (?:\(root-commit\) )?[0-9a-f]{7,40}\] )",
    re.MULTILINE,
)
MOVE = re.compile(r"(?:checkout: moving from |Branch: renamed refs/heads/)(\S+) to (?:refs/heads/)?(\S+)")
HASH = re.compile(r"[0-9a-f]{40,64}")


class Stay(NamedTuple):
    since: str
    branch: str | None


def may_tell_branch(command: str, folder: str) -> bool:
    """Whether the command asks git about the checkout in this folder."""
    if not TELLING.search(command):
        return False
    return not ELSEWHERE.search(re.sub(rf"""\bcd ["']?{re.escape(folder)}["']? """, "", command))


def told_branch(output: str) -> str | None:
    told = TOLD.findall(output)
    return "".join(told[-1]) if told else None


def stay_at(folder: str, time: str) -> Stay | None:
    """Where the folder's HEAD was at this time, if its reflog reaches back that far."""
    known = stays(folder)
    at = bisect_right(known, time, key=lambda stay: stay.since)
    return known[at - 1] if at else None


@cache
def stays(folder: str) -> list[Stay]:
    if not os.path.isabs(folder) or not os.path.isdir(folder) or not (found := repository(folder)):
        return []
    try:
        log = git(found.worktree, "log", "-g", "--no-show-signature", "--date=unix", "--format=%gd %gs", "HEAD", "--")
        current = git(found.worktree, "branch", "--show-current").strip()
    except EtlError:
        return []
    # Git counts whole seconds. A move counts from the next second, so a record gets the same branch whenever it is
    # read.
    entries = [(int(time) + 1, what) for time, what in re.findall(r"(?m)^HEAD@\{(\d+)\} (.*)", log)][::-1]
    moves = [(time, move[1], move[2]) for time, what in entries if (move := MOVE.fullmatch(what))]
    starts = [(time, None) for time, _ in entries[:1]] + [(time, entered) for time, _, entered in moves]
    ends = [*(left for _, left, _ in moves), current]
    # If HEAD left another branch than it had entered, it was detached or git has dropped entries, and the branch of
    # that stay is unknown.
    return [
        Stay(moment_of(time) or "", left if left and entered in (None, left) and not HASH.fullmatch(left) else None)
        for (time, entered), left in zip(starts, ends, strict=False)
    ]
