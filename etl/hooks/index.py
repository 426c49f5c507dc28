"""The hook index: one small JSON file a project, with its active entries, proven fixes and open beads.

A run replaces each file atomically, so a hook needs neither the store nor a lock.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from etl.store.paths import StorePaths

Row = dict[str, Any]
Known = dict[str, list[Row]]


def index_folder(paths: StorePaths) -> Path:
    return paths.side / "hooks"


def index_file(paths: StorePaths, project: str | None) -> Path:
    """The file of a project; for None, that of the entries which hold in every project."""
    digest = hashlib.blake2b((project or "").encode(errors="replace"), digest_size=12).hexdigest()
    return index_folder(paths) / f"{digest}.json"


def load(paths: StorePaths, projects: list[str | None]) -> Known:
    """What is known in these projects and in every project."""
    known: Known = {"entries": [], "fixes": [], "beads": []}
    for project in dict.fromkeys([*projects, None]):
        try:
            parts = json.loads(index_file(paths, project).read_bytes())
        except (FileNotFoundError, ValueError):
            continue
        for name, found in known.items():
            found += parts.get(name) or []
    return known
