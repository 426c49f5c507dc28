"""The content of git's objects."""

from collections.abc import Collection, Iterator
from pathlib import Path

from etl.git import git, streamed

SECONDS = 120


def contents(root: Path, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Those of these objects that the repository has."""
    if not ids:
        return
    asked = "".join(f"{one}\n" for one in ids)
    with streamed(root, "--no-replace-objects", "cat-file", "--batch", "--buffer", stdin=asked, seconds=SECONDS) as out:
        while head := out.readline().split():
            if len(head) == 3:
                yield head[0].decode(), out.read(int(head[2]) + 1)[:-1]


def commits_named(root: Path, names: Collection[str]) -> list[str]:
    """The full hashes of those that the repository has."""
    asked = "".join(f"{name}^{{commit}}\n" for name in names)
    answers = git(root, "cat-file", "--batch-check", stdin=asked, accepted=(0, 128)).splitlines() if names else []
    return [answer.split()[0] for answer in answers if " commit " in answer]


def sizes(root: Path, commit: str) -> dict[str, int]:
    """The sizes of the objects in a commit's tree.

    Those that a partial clone lacks are not asked for, since git would stop.
    """
    present = ("--objects", "--no-object-names", "--no-walk", "--missing=allow-any")
    ids = git(root, "--no-replace-objects", "rev-list", *present, commit, "--", seconds=SECONDS)
    answers = git(root, "cat-file", "--batch-check", "--buffer", stdin=ids, seconds=SECONDS).splitlines()
    return {words[0]: int(words[2]) for words in map(str.split, answers) if len(words) == 3}
