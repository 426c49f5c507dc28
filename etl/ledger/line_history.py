"""The commit that gave a file's line, as git tells it."""

from collections.abc import Iterator
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from etl.errors import EtlError
from etl.git import git
from etl.read.repository.changes import unquoted
from etl.read.repository.commits import moment

# People set blame.ignoreRevsFile for all their repositories, and git fails in those that lack the file.
_BLAME = ("blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file")


class Origin(NamedTuple):
    hash: str
    committed_at: datetime
    path: str  # as the file was called then


def origins(worktree: Path, relative: str, lines: list[str], at: int) -> Iterator[Origin]:
    """The commit that last changed the line, and then the one that wrote it, if the first only moved or indented it.

    An uncommitted line has none. Git is asked about HEAD, because reading the working copy would run the filters that
    the repository configures.
    """
    try:
        committed = git(worktree, "cat-file", "blob", f"HEAD:{relative}").split("\n")
        before, now = ([line.rstrip("\r").lstrip("\ufeff") for line in text] for text in (committed, lines))
        blocks = SequenceMatcher(None, before, now).get_matching_blocks()
        last = None
        for number in (old + at - new + 1 for old, new, size in blocks if new <= at < new + size):
            for leniency in (), ("-w", "-M"):
                asked = (*_BLAME, *leniency, f"-L{number},{number}")
                head, *rest = git(worktree, *asked, "HEAD", "--", relative).split("\n")
                fields = dict(line.partition(" ")[::2] for line in rest)
                made_at = moment(int(fields["committer-time"])) or datetime.min
                if (hash_ := head.split()[0]) != last:
                    yield Origin(hash_, made_at, unquoted(fields["filename"].encode()))
                last = hash_
    except EtlError:
        return  # The file is new, or git cannot read the repository.
