"""Running git, and the commit trailer that links a commit to a bead."""

import os
import re
import subprocess
from collections.abc import Container
from pathlib import Path

from etl.errors import EtlError

SECONDS = 30
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_TASK = re.compile(r"^[ \t]*Task-Id:[ \t]*(\w[\w.-]{0,99})", re.MULTILINE | re.IGNORECASE)


def git(
    folder: Path,
    *arguments: str,
    stdin: str = "",
    seconds: float = SECONDS,
    accepted: Container[int] = (0,),
) -> str:
    """What git prints. A transcript names the repository, so nothing is fetched and no monitor is run."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, timeout=seconds, env=environment)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise EtlError(f"cannot run git in {folder}: {error}") from error
    if done.returncode not in accepted:
        raise EtlError(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")


def task_of(message: str) -> str | None:
    found = _TASK.search(message)
    return found[1].rstrip(".") if found else None
