"""The hook index: one small file a project, with a line each for its active entries, proven fixes and open beads.

A line is a name, a space and a JSON list. A run replaces each file atomically, so a hook needs no lock.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from etl.projects import folder_key, guessed_layout, plain_path, project_of, repository
from etl.store.paths import StorePaths

Row = dict[str, Any]
Known = dict[str, list[Row]]


def index_folder(paths: StorePaths) -> Path:
    return paths.side / "hooks"


def index_file(paths: StorePaths, project: str | None) -> Path:
    """The file of a project; for None, that of the entries which hold in every project."""
    digest = hashlib.blake2b(folder_key(project or "").encode(errors="replace"), digest_size=12).hexdigest()
    return index_folder(paths) / f"{digest}.index"


def load(paths: StorePaths, cwd: Path, *parts: str) -> Known:
    """These parts of what is known in the project of a folder, and in every project."""
    found = repository(cwd)
    # Sessions from before the folder was a repository, or had a remote, are filed under a path.
    names = [project_of(cwd), found.root.as_posix() if found else None, guessed_layout(plain_path(cwd.as_posix()))[0]]
    known: Known = {part: [] for part in parts}
    for file in dict.fromkeys(index_file(paths, project) for project in [*names, None]):
        with suppress(FileNotFoundError, ValueError):
            for line in file.read_bytes().split(b"\n"):
                name, _, rows = line.partition(b" ")
                if name.decode() in known:
                    known[name.decode()] += json.loads(rows)
    return known
