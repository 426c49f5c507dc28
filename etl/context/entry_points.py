"""Where a project's programs start, by its manifests and by each language's convention."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from posixpath import basename, splitext
from typing import Any

from etl.context.tree import text_of

MAINS = {
    ".py": (re.compile(r"""^if __name__ ?== ?["']__main__["']""", re.MULTILINE), "Python script"),
    ".go": (re.compile(r"^func main\(\)", re.MULTILINE), "Go program"),
    ".rs": (re.compile(r"^(?:pub )?(?:async )?fn main\(\)", re.MULTILINE), "Rust program"),
}
BY_NAME = {"__main__.py": "run with python -m", "lib.rs": "Rust library"}


def entry_points(root: Path, files: list[str]) -> Iterator[tuple[str, str]]:
    """Pairs of a file and what starts there: first those that manifests declare, then in the order of `files`."""
    for path in files:
        for what in _declared(root / path) if basename(path) in ("pyproject.toml", "package.json") else ():
            yield path, what
    for path in files:
        if basename(path) in BY_NAME:
            yield path, BY_NAME[basename(path)]
        elif splitext(path)[1] in MAINS and basename(path) != "build.rs":
            pattern, what = MAINS[splitext(path)[1]]
            if pattern.search(text_of(root / path)):
                yield path, what


def _declared(manifest: Path) -> Iterator[str]:
    try:
        content = (tomllib.loads if manifest.suffix == ".toml" else json.loads)(text_of(manifest))
    except (ValueError, RecursionError):
        return
    commands = _table(content, "project", "scripts") | _table(content, "tool", "poetry", "scripts")
    for name, target in (commands | _table(content, "bin")).items():
        yield f"command {name} = {target}"
    named = {key: _table(content).get(key) for key in ("bin", "main", "module")}
    named |= {f"npm run {key}": _table(content, "scripts").get(key) for key in ("start", "dev")}
    yield from (f"{key} = {target}" for key, target in named.items() if isinstance(target, str))


def _table(content: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content if isinstance(content, dict) else {}
