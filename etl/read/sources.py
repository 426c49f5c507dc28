"""Finding transcript files, and knowing how far each has been read. Imports nothing heavy."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from etl.config import Config

READER_VERSION = 2
SUFFIXES = (".jsonl", ".jsonl.record", ".jsonl.gz", ".jsonl.record.gz")
# Kept beside the transcripts, or beside their folder, and no conversation.
OTHER_FILES = ("journal.jsonl", "history.jsonl", "knowledge.jsonl", "knowledge.archive.jsonl")
OTHER_FOLDERS = ("tool-results", ".git", "node_modules")
COWORK = "local-agent-mode-sessions"
# Cowork keeps plugins, and each task's uploads and outputs, beside the task's transcripts.
COWORK_OTHER = re.compile(
    rf"/{COWORK}/(?:skills-plugin$|[^/]+/[^/]+/(?:agent/)?"
    r"(?:(?!local_|agent$)[^/]+$|local_[^/]+/(?:(?!audit\.jsonl|\.claude$)[^/]+|\.claude/(?!projects$)[^/]+)$))"
)


@dataclass
class Source:
    """A row of archived.sources."""

    source_id: int
    path: str
    stamp: str | None = None
    position: int = 0
    checksum: int = 0
    state: str = "{}"
    reader_version: int = READER_VERSION
    generation: int = 0
    is_waiting: bool = False
    is_missing: bool = False


def size_of(stamp: str | None) -> int:
    return int(stamp.partition(":")[0]) if stamp else 0


def default_roots(config: Config) -> list[Path]:
    if config.roots:
        return list(config.roots)
    homes = [name.strip() for name in os.environ.get("CLAUDE_CONFIG_DIR", "").split(",") if name.strip()]
    homes += ["~/.claude", os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "claude"), "~/.config/claude"]
    return [*(Path(os.path.expanduser(home), "projects") for home in dict.fromkeys(homes)), *_cowork_roots()]


def _cowork_roots() -> list[Path]:
    """In the desktop app's data folder on macOS, Linux and Windows, where a packaged app has one of its own."""
    places = [
        "~/Library/Application Support",
        os.environ.get("XDG_CONFIG_HOME") or "~/.config",
        os.environ.get("APPDATA"),
    ]
    if local := os.environ.get("LOCALAPPDATA"):
        places += map(str, Path(local, "Packages").glob("Claude_*/LocalCache/Roaming"))
    roots = (Path(os.path.expanduser(place), "Claude", COWORK) for place in places if place)
    return [root for root in roots if os.path.isdir(root)]


def scan(roots: Iterable[Path]) -> tuple[dict[str, str], list[str]]:
    """Each transcript's real path with its stamp, and a warning for each folder that cannot be listed.

    The stamp holds the time of the inode's last change, which shows a rewrite that keeps size and mtime.
    """
    found: dict[str, str] = {}
    warnings: list[str] = []
    seen: set[str] = set()
    waiting = [(os.path.realpath(root), True) for root in roots]
    while waiting:
        path, is_wanted = waiting.pop()
        try:
            stat = os.stat(path)
            if S_ISREG(stat.st_mode) and is_wanted:
                found[path] = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
            elif S_ISDIR(stat.st_mode) and path not in seen:
                seen.add(path)
                with os.scandir(path) as entries:
                    for entry in entries:
                        if COWORK in path and COWORK_OTHER.search(entry.path.replace(os.sep, "/")):
                            continue
                        name = entry.name
                        is_transcript = name.endswith(SUFFIXES) and name not in OTHER_FILES
                        if entry.is_symlink():
                            waiting.append((os.path.realpath(entry.path), is_transcript))
                        elif is_transcript or (entry.is_dir() and name not in OTHER_FOLDERS):
                            waiting.append((entry.path, is_transcript))
        except FileNotFoundError:
            continue
        except OSError as error:
            warnings.append(f"cannot read {path}: {error.strerror}")
    return found, warnings


def stored_name(path: str) -> str:
    """A path as text. The store cannot hold the bytes of a name that is not UTF-8."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")
