"""How another program starts this installation."""

import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

# Without -P, a repository's own `etl` folder would be imported in place of this package.
_PYTHON = (sys.executable, "-P", "-m")


class Launch(NamedTuple):
    """What an installed command line depends on."""

    python: Path
    db: Path

    @property
    def is_gone(self) -> bool:
        return not os.path.isfile(self.python)

    @property
    def is_this_installation(self) -> bool:
        """An environment has several names for its Python, and shares the file itself with other environments."""
        own = Path(sys.executable)
        return self.python.parent.resolve() == own.parent.resolve() and self.python.resolve() == own.resolve()


def etl_command(*arguments: str, db: Path) -> list[str]:
    """A command line that depends on neither PATH nor the working directory."""
    return [*_PYTHON, "etl", *arguments, "--db", str(db.absolute())]


def launch_of(command: list[str]) -> Launch | None:
    """The Python and the store in a command line made by `etl_command`, even with other words around it.

    The git hook's line has no `--db`, and ends in the store.
    """
    if "-P" not in command[1:]:
        return None
    db = command[command.index("--db") + 1] if "--db" in command[:-1] else command[-1]
    return Launch(Path(command[command.index("-P", 1) - 1]), Path(db))


def command_of(entry: dict[str, Any]) -> list[str]:
    """The command line of a hook or an MCP server in Claude Code's settings."""
    args = entry["args"] if isinstance(entry.get("args"), list) else []
    return [str(word) for word in (entry.get("command", ""), *args)]


def start_drain(db: Path, ended_session: str) -> None:
    """Have the queue stored by a process that outlives this one and holds none of its pipes."""
    import subprocess

    subprocess.Popen(
        [*_PYTHON, "etl.hooks.drain", str(db.absolute()), ended_session],
        cwd=db.parent,  # A worker's worktree is often deleted as soon as it stops.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
