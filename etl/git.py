"""Running git, and the commit trailer that links a commit to a bead."""

import os
import re
import subprocess
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from threading import Timer
from typing import IO

from etl.errors import EtlError

SECONDS = 30
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_DIFF_OPTS")
# An older git ignores GIT_NO_LAZY_FETCH, so it is also forbidden every protocol.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
_TASK = re.compile(r"^[ \t]*Task-Id:[ \t]*(\w[\w.-]{0,99})", re.MULTILINE | re.IGNORECASE)


def git(
    folder: Path,
    *arguments: str,
    stdin: str = "",
    seconds: float = SECONDS,
    accepted: Container[int] = (0,),
) -> str:
    """What git prints."""
    with streamed(folder, *arguments, stdin=stdin, seconds=seconds, accepted=accepted) as output:
        return output.read().decode(errors="replace")


@contextmanager
def streamed(
    folder: Path, *arguments: str, stdin: str = "", seconds: float = SECONDS, accepted: Container[int] = (0,)
) -> Iterator[IO[bytes]]:
    """Git's output, which the caller reads to its end.

    A transcript chooses the repository, so it is not trusted: git fetches nothing and starts no file monitor.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED} | _OFFLINE
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    with TemporaryFile() as given, TemporaryFile() as errors:
        given.write(stdin.encode())
        given.seek(0)
        try:
            process = subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=environment)
        except (OSError, ValueError) as error:
            raise EtlError(f"cannot run git in {folder}: {error}") from error
        watchdog = Timer(seconds, process.kill)
        watchdog.start()
        try:
            assert process.stdout
            with process.stdout:
                yield process.stdout
            process.wait()
        finally:
            is_late = watchdog.finished.is_set()
            watchdog.cancel()
            process.kill()
            process.wait()
        if process.returncode not in accepted:
            errors.seek(0)
            reason = f"no answer in {seconds:g} seconds" if is_late else errors.read().decode(errors="replace").strip()
            raise EtlError(f"git failed in {folder}: {reason}")


def task_of(message: str) -> str | None:
    found = _TASK.search(message)
    return found[1].rstrip(".") if found else None
