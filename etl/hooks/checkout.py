"""What a working copy says of the work at hand, read from its files: starting git or bd would take too long."""

import json
import time
from datetime import datetime
from pathlib import Path

_READING_SECONDS = 0.05
_LONGEST_LINE = 1 << 20


def branch(worktree: Path) -> str:
    """The name of the branch that is checked out, or nothing."""
    git = worktree / ".git"
    try:
        if git.is_file():
            git = worktree / git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        return (git / "HEAD").read_text(encoding="utf-8").partition("ref: refs/heads/")[2].strip()
    except (OSError, ValueError):
        return ""


def beads(worktree: Path) -> dict[str, tuple[str, str, float]]:
    """Status, title and time of the last change by id, from the file that bd exports."""
    file = worktree / ".beads" / "issues.jsonl"
    found: dict[str, tuple[str, str, float]] = {}
    if not file.is_file():
        return found
    deadline = time.process_time() + _READING_SECONDS
    try:
        with file.open("rb") as lines:
            while (line := lines.readline(_LONGEST_LINE)) and time.process_time() < deadline:
                try:
                    bead = json.loads(line)
                    changed = datetime.fromisoformat(bead["updated_at"]).timestamp() if "updated_at" in bead else 0
                    found[str(bead["id"])] = (str(bead.get("status", "open")), str(bead["title"]), changed)
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    continue
    except OSError:
        pass
    return found
