"""Looking up a spec's names in the repository as it is on disk now."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from etl.errors import EtlError
from etl.files import read_text
from etl.git import git
from etl.read.redact import redact

PLACES_PER_NAME = 3
LINES_AROUND = 10
_GREP = ("-I", "-F", "-w", "-o", "-n", "-z", "--untracked", "--no-color", "--no-column", "--no-recurse-submodules")

_FILE = re.compile(
    r"(?:[\w.-]+/)*[\w.-]*\w\.(?:mdx?|json|toml|ya?ml|py|[jt]sx?|go|rs|rb|java|exs?|css|html|sh|sql|txt)"
)
# Plain words turn up in any repository, so finding one says nothing.
_IDENTIFIER = re.compile(r"--[a-z][\w-]+|\w*(?:[a-z][A-Z]|[^\W_]_[^\W_])\w*", re.ASCII)


class Sighting(NamedTuple):
    name: str
    path: str | None = None
    line: int | None = None
    passage: str | None = None


def find_names(worktree: Path, names: Iterable[str]) -> list[Sighting]:
    """Where each file or identifier is; one without a path is nowhere. Nothing at all if git cannot tell."""
    names = sorted(set(names))
    files = [name for name in names if _FILE.fullmatch(name)]
    identifiers = {name: word for name in names if _IDENTIFIER.fullmatch(word := name.removesuffix("()"))}
    try:
        return _find_files(worktree, files) + _find_identifiers(worktree, identifiers)
    except (OSError, EtlError):
        return []


def _find_files(worktree: Path, names: list[str]) -> list[Sighting]:
    listed = git(worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0") if names else []
    sightings = []
    for name in names:
        ending = "/" + name.removeprefix("./")
        paths = [name] + [path for path in listed if f"/{path}".endswith(ending)]
        sightings.append(Sighting(name, next((path for path in paths if (worktree / path).exists()), None)))
    return sightings


def _find_identifiers(worktree: Path, words: dict[str, str]) -> list[Sighting]:
    if not words:
        return []
    patterns = [part for word in words.values() for part in ("-e", word)]
    # Prose is left out: the spec itself holds every name.
    prose = (":!*.md", ":!*.markdown", ":!*.txt", ":!*.jsonl")
    output = git(worktree, "grep", *_GREP, *patterns, "--", *prose, accepted=(0, 1))  # 1: it found nothing.
    places: dict[str, dict[str, int]] = {word: {} for word in words.values()}
    for path, line, word in re.findall(r"([^\0]+)\0(\d+)\0([^\n]*)\n", output):
        if word in places and len(places[word]) < PLACES_PER_NAME:
            places[word].setdefault(path, int(line))
    sightings = []
    for name, word in words.items():
        found = [Sighting(name, path, line, _around(worktree / path, line)) for path, line in places[word].items()]
        sightings += found or [Sighting(name)]
    return sightings


def _around(path: Path, line: int) -> str | None:
    try:
        lines = read_text(path, 2_000_000).split("\n")
    except EtlError:
        return None
    near = redact("\n".join(lines[max(0, line - 1 - LINES_AROUND) : line + LINES_AROUND]))
    return "\n".join(text.strip()[:300] for text in near.split("\n"))
