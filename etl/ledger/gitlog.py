"""Asking git about a repository on this disk."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from etl.git import SECONDS, git, task_of
from etl.read.redact import redact

_MOST_FILES = 5000
# A transcript names the repository, so nothing that its settings ask for may run.
_LOG = ("log", "--no-show-signature", "--no-ext-diff", "--no-renames", "--no-relative")
_FORMAT = ("--encoding=UTF-8", "--root", "--name-status", "-z", "--format=%x01%H%x00%P%x00%at%x00%ct%x00%B")


class GitCommit(NamedTuple):
    """A row of archived.commits, with times in seconds since 1970."""

    hash: str
    parents: str
    authored_at: int
    committed_at: int
    subject: str
    task: str | None
    files: list[str]
    files_created: list[str]


def commits_named(folder: Path, revisions: Sequence[str], seconds: float = SECONDS) -> list[GitCommit]:
    """Those of the revisions that the repository has."""
    names = "".join(f"{revision}^{{commit}}\n" for revision in revisions)
    answers = git(folder, "cat-file", "--batch-check", stdin=names, seconds=seconds).splitlines()
    hashes = "".join(f"{answer.split()[0]}\n" for answer in answers if " commit " in answer)
    if not hashes:
        return []
    return list(_parsed(git(folder, *_LOG, *_FORMAT, "--no-walk", "--stdin", stdin=hashes, seconds=seconds)))


def subjects_between(folder: Path, first: float, last: float) -> list[tuple[str, int, str]]:
    """(hash, time, first line) of the commits of a period, amended and rebased ones too."""
    period = (f"--since=@{first:.0f} +0000", f"--until=@{last:.0f} +0000")
    log = git(folder, *_LOG, "--all", "--reflog", *period, "--encoding=UTF-8", "-z", "--format=%H %ct %B")
    records = [record.split(" ", 2) for record in log.split("\0") if record.count(" ") > 1]
    return [(hash_, int(time or 0), _subject(redact(message))) for hash_, time, message in records]


def _subject(message: str) -> str:
    return message.strip().split("\n")[0].strip()[:1000]


def _parsed(log: str) -> Iterator[GitCommit]:
    fields = log.split("\0")
    at = 0
    while at + 4 < len(fields):
        hash_, parents, authored, committed, message = fields[at : at + 5]
        at += 5
        changes = []
        while at + 1 < len(fields) and "\x01" not in fields[at]:
            changes.append((fields[at].strip(), fields[at + 1]))
            at += 2
        changes = [(status, redact(path)) for status, path in changes[:_MOST_FILES]]
        message = redact(message)
        files, created = [path for _, path in changes], [path for status, path in changes if status == "A"]
        times = int(authored or 0), int(committed or 0)
        yield GitCommit(hash_.strip("\n\x01"), parents, *times, _subject(message), task_of(message), files, created)
