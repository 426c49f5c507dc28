"""The files of a checkout that git would not ignore."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from etl.errors import EtlError
from etl.files import read_text

LLMS_TXT = "llms.txt"
MAP = ".etl/codebase-map.md"
MOST_FILES = 500_000
LARGEST_SOURCE = 1 << 20
NEVER_LISTED = {"node_modules", "__pycache__"}
HIDDEN_BUT_LISTED = {".github"}

Rules = list[tuple[str, GitIgnoreSpec]]


def list_files(root: Path) -> list[str]:
    """Sorted relative paths. Hidden files, links, other repositories and our own output are left out."""
    found: list[str] = []
    waiting = [("", _rules_in(root / ".git" / "info" / "exclude", ""))]
    while waiting:
        prefix, rules = waiting.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(root / prefix)}
        except OSError:
            continue
        if prefix and (".git" in entries or "pyvenv.cfg" in entries):
            continue
        if ".gitignore" in entries:
            rules = [*_rules_in(root / prefix / ".gitignore", prefix), *rules]
        for name, entry in entries.items():
            if name in NEVER_LISTED or (name.startswith(".") and name not in HIDDEN_BUT_LISTED):
                continue
            if entry.is_dir(follow_symlinks=False) and not _is_ignored(f"{prefix}{name}/", rules):
                waiting.append((f"{prefix}{name}/", rules))
            elif entry.is_file(follow_symlinks=False) and not _is_ignored(prefix + name, rules):
                found.append(prefix + name)
        if len(found) > MOST_FILES:
            raise EtlError(f"{root} has more than {MOST_FILES:,} files; list what is generated in .gitignore")
    return sorted(path for path in found if path != LLMS_TXT)


def text_of(path: Path) -> str:
    """Empty for a file that is missing, too large or not text. The map then shows only its name."""
    try:
        return read_text(path, LARGEST_SOURCE) if path.is_file() else ""
    except (EtlError, OSError):
        return ""


def _rules_in(path: Path, prefix: str) -> Rules:
    patterns: list[Any] = []
    for line in text_of(path).split("\n"):
        with suppress(ValueError):  # Git passes over a malformed pattern too.
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [(prefix, GitIgnoreSpec(patterns))] if patterns else []


def _is_ignored(path: str, rules: Rules) -> bool:
    """The nearest file with a matching pattern decides."""
    for prefix, spec in rules:
        verdict = spec.check_file(path[len(prefix) :]).include
        if verdict is not None:
            return verdict
    return False
