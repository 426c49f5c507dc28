"""OpenCode's three stores and its exports. Nothing outside this folder knows its field names and tool names."""

import os
from contextlib import suppress
from pathlib import Path

HARNESS = "opencode"
VERSION = 1
VARIABLES = {"OPENCODE_DB": None}
RECORD_KEYS = ()
BULKY_KEYS = ()
NAMES = r"opencode(-.*)?\.db"


def is_passed_over(folder: str, name: str) -> bool:
    """A session's messages and parts are read through the session's own file."""
    if folder.endswith("storage"):
        return name in ("message", "part", "session_diff", "todo") and os.path.isdir(os.path.join(folder, "session"))
    is_data = name in ("snapshot", "worktree", "tool-output", "bin", "log") and folder.endswith("opencode")
    return is_data and any(os.path.exists(os.path.join(folder, own)) for own in ("opencode.db", "storage"))


def roots() -> list[Path]:
    home = Path(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "opencode")
    named = home / os.path.expanduser(os.environ.get("OPENCODE_DB") or "opencode.db")
    others = (home / "opencode.db", *sorted(home.glob("opencode-*.db")), home / "storage" / "session")
    return [named, *(path for path in others if path != named and os.path.exists(path))]


def messages_folder(path: str) -> str | None:
    """The folder of a session's messages, if the path is storage/session/PROJECT/ID.json."""
    sessions = os.path.dirname(os.path.dirname(path))
    if path.endswith(".json") and os.path.basename(sessions) == "session":
        return os.path.join(os.path.dirname(sessions), "message", os.path.basename(path).removesuffix(".json"))
    return None


def companions(path: str) -> list[str]:
    """The other files whose change means that this one must be read again.

    For a database that is its log. For a session's file it is the messages, and the parts of the last two, since
    earlier parts no longer change.
    """
    if not (folder := messages_folder(path)):
        return [f"{path}-wal"]
    files = _listed(folder)
    for message in files[-2:]:
        name = os.path.basename(message).removesuffix(".json")
        files += _listed(os.path.join(os.path.dirname(os.path.dirname(folder)), "part", name))
    return files


def _listed(folder: str) -> list[str]:
    with suppress(OSError):
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    return []
