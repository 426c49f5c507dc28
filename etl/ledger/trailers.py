"""The commit trailer that links a commit to a bead."""

import re

_TASK = re.compile(r"^[ \t]*Task-Id:[ \t]*(\w[\w.-]{0,99})", re.MULTILINE | re.IGNORECASE)


def task_of(message: str) -> str | None:
    found = _TASK.search(message)
    return found[1].rstrip(".") if found else None
