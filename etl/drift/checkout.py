"""The repository as it is on disk, as further evidence for a spec."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from etl.errors import EtlError
from etl.files import read_text
from etl.git import git
from etl.parse.plans.search import role_of
from etl.parse.plans.work import Passage, Work, cut
from etl.read.repository.commits import moment

MAX_FILE = 400_000
MAX_CHARACTERS = 8_000_000
FILES_PER_NAME = 5

_GREP = (
    "-I",
    "-F",
    "-i",
    "-o",
    "-z",
    "--untracked",
    "--no-color",
    "--no-column",
    "--no-line-number",
    "--no-recurse-submodules",
)


def add_checkout(work: Work, worktree: Path, names: Iterable[str], spec: Path) -> None:
    """Add the checkout's files to the work, unless git fails.

    Only so much of a large checkout is read, and the files that hold one of the `names` come first.
    """
    try:
        listed = git(worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        holding = _holding(worktree, sorted({name.removeprefix("--") for name in names}))
        seconds = git(worktree, "log", "-1", "--format=%ct", accepted=(0, 128)).strip()  # 128: it has no commit.
    except (OSError, EtlError):
        return
    files = sorted({path for path in listed if path and (worktree / path).is_file()})
    work.checkout = files
    # Output that once showed a file is no evidence beside the file itself.
    work.passages = [passage for passage in work.passages if passage.kind != "output"]
    work.committed_at = moment(int(seconds)) if seconds.isdecimal() else None
    room = MAX_CHARACTERS
    for path in sorted(files, key=lambda path: (path not in holding, role_of(Passage("", path, "")) != "code")):
        file = worktree / path
        if (room > 0 or path in holding) and not file.is_symlink() and file.resolve() != spec:
            with suppress(EtlError):
                if "\0" not in (text := read_text(file, MAX_FILE * (10 if path in holding else 1))):
                    room -= len(text)
                    work.passages += cut(Passage("", path, ""), "checkout", path, text.split("\n"))


def _holding(worktree: Path, names: list[str]) -> set[str]:
    if not names:
        return set()
    output = git(worktree, "grep", *_GREP, "-f", "-", "--", ":!*.md", stdin="\n".join(names), accepted=(0, 1))
    places: dict[str, list[str]] = {}
    for line in dict.fromkeys(output.split("\n")):
        path, _, name = line.partition("\0")
        places.setdefault(name, []).append(path)
    return {path for paths in places.values() for path in paths[:FILES_PER_NAME]}
