"""The post-commit hook. It only queues a small file, so that a commit never waits for the store."""

import contextlib
import json
import os
import re
import shlex
import sys
import time
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from etl.errors import EtlError
from etl.files import write_atomic
from etl.git import git
from etl.projects import project_of
from etl.read.repository.changes import read_changes
from etl.read.repository.commits import read_commits
from etl.store.paths import locate

_BEGIN, _END = "# >>> transcript-facts: records this commit in the ledger", "# <<< transcript-facts"
_BLOCK = re.compile(f"{re.escape(_BEGIN)}\n.*?{re.escape(_END)}\n".encode(), re.DOTALL)
_SHELL = re.compile(rb"#![^\n\r]*\b(?:ba|da|k|z)?sh\b[^\n\r]*\n")
_SHEBANG = b"#!/bin/sh\n"
_KEPT = "post-commit.before-etl"


class GitCommit(NamedTuple):
    """The end of a row of archived.commits, with times in seconds since 1970."""

    hash: str
    parents: str
    authored_at: float
    committed_at: float
    subject: str
    task: str | None
    files: list[str]
    files_created: list[str]


@dataclass
class Ticket:
    """What the hook queues."""

    project: str
    recorded_at: float
    commit: GitCommit


def install(repository: Path, db: Path | None = None) -> str:
    """Add the hook, or bring it up to date, and say what was done."""
    hook = _hook_path(repository)
    kept = hook.with_name(_KEPT)
    # Without -P, a repository's own `etl` folder would be imported in place of this package.
    command = shlex.join([Path(sys.executable).as_posix(), "-P", "-m", __spec__.name, locate(db).db.as_posix()])
    lines = [f"{command} </dev/null >/dev/null 2>&1 || true"]
    script = _SHEBANG
    if os.path.lexists(hook):
        is_editable = not hook.is_symlink() and os.access(hook, os.X_OK)
        script = hook.read_bytes() if is_editable else b""
        if not _SHELL.match(script):
            if os.path.lexists(kept):
                raise EtlError(f"{kept} is in the way of keeping {hook}; remove or rename one of them")
            hook.rename(kept)
            script = _SHEBANG
    if os.path.lexists(kept):
        lines.append(f'if [ -x "$(dirname "$0")/{_KEPT}" ]; then "$(dirname "$0")/{_KEPT}" "$@"; fi')
    # The block goes first, since the rest of a script may end in `exit` or `exec`.
    shebang, _, rest = _BLOCK.sub(b"", script).partition(b"\n")
    write_atomic(hook, b"\n".join([shebang, *map(os.fsencode, (_BEGIN, *lines, _END)), rest]))
    mode = hook.stat().st_mode
    hook.chmod(mode if mode & 0o100 else mode | (mode & 0o444) >> 2)
    also = " Your own hook still runs." if rest.strip() or len(lines) > 1 else ""
    return f"Commits are now recorded by {hook}.{also}"


def remove(repository: Path) -> str | None:
    """Put the hook back as it was and say so; None if ours was not there."""
    try:
        hook = _hook_path(repository)
    except EtlError:
        return None
    if not hook.is_file() or not _BLOCK.search(script := hook.read_bytes()):
        return None
    rest, kept = _BLOCK.sub(b"", script), hook.with_name(_KEPT)
    if rest != _SHEBANG:
        write_atomic(hook, rest)
        if os.path.lexists(kept):
            return f"Removed our lines from {hook}. It has been edited, so your earlier hook stays in {kept}."
    elif os.path.lexists(kept):
        os.replace(kept, hook)
    else:
        hook.unlink()
    return f"Commits are no longer recorded by {hook}."


def installed_command(repository: Path) -> list[str]:
    """The command that our lines in the hook run; nothing if they are not there."""
    try:
        block = _BLOCK.search(_hook_path(repository).read_bytes())
        return shlex.split(os.fsdecode(block[0].split(b"\n")[1].rpartition(b" </dev/null")[0])) if block else []
    except (EtlError, OSError, ValueError):
        return []


def _hook_path(repository: Path) -> Path:
    """Git itself knows about core.hooksPath and worktrees."""
    try:
        top = Path(git(repository, "rev-parse", "--show-toplevel").rstrip("\n"))
    except EtlError as error:
        raise EtlError(f"{error}\nThe git hook needs a repository: run this in one, or give --project DIR") from error
    folder = top / git(top, "rev-parse", "--git-path", "hooks").rstrip("\n")
    if folder.exists() and not folder.is_dir():
        raise EtlError(f"core.hooksPath is {folder}, which turns hooks off; set it to a folder or unset it")
    return folder / "post-commit"


def record(db: Path | None = None) -> None:
    """Queue the working directory's newest commit, redacted."""
    here = Path.cwd()
    project = project_of(here)
    # A rebase replays commits that are known already, under hashes that no session would own.
    rebasing = git(here, "rev-parse", "--git-path", "rebase-merge", seconds=2).rstrip("\n")
    if project is None or (here / rebasing).exists():
        return
    paths = locate(db)
    paths.make_side()
    for one in read_commits(here, ["HEAD"]):
        changes = list(read_changes(here, [one.hash], has_blobs=False))
        times = one.authored_at, one.committed_at
        authored_at, committed_at = (at.replace(tzinfo=UTC).timestamp() if at else -1 for at in times)
        files, created = [file.path for file in changes], [file.path for file in changes if file.change == "added"]
        parents = " ".join(one.parents)
        commit = GitCommit(one.hash, parents, authored_at, committed_at, one.subject, one.task, files, created)
        ticket = {"project": project, "recorded_at": time.time(), "commit": commit._asdict()}
        write_atomic(paths.queue / "commits" / f"{commit.hash}.json", json.dumps(ticket), private=True)


if __name__ == "__main__":
    with contextlib.suppress(EtlError, OSError):
        record(Path(sys.argv[1]))
