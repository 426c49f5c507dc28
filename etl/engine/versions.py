"""The version of a module: a hash of it, of those of ours that it imports, and of their data files and SQL."""

import re
from functools import cache
from pathlib import Path

from etl.engine.packs import digest_of_files
from etl.resources import DATA, PACKAGE

_IMPORT = re.compile(r"^ *(?:from (etl[\w.]*) import (\([^)]*\)|.*)|import (etl[\w.]*))", re.MULTILINE)
_SCRIPT = re.compile(r'"(\w+/[\w/]+)"')


@cache
def code_version(module: str) -> str:
    reached: set[Path] = set()
    waiting = [module]
    while waiting:
        if (file := _file_of(waiting.pop())) and file not in reached:
            reached.add(file)
            waiting += _imports(file)
    folders = {file.parent for file in reached} - {PACKAGE}
    data = {file for folder in folders for file in folder.iterdir() if file.is_file() and file.suffix != ".py"}
    names = {name for file in reached for name in _SCRIPT.findall(file.read_text("utf-8"))}
    data |= {file for name in names if (file := DATA / "queries" / "scripts" / f"{name}.sql").is_file()}
    return digest_of_files(sorted(reached | data))


@cache
def _file_of(module: str) -> Path | None:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return next((file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None)


@cache
def _imports(file: Path) -> list[str]:
    """An imported name may be a module, too."""
    found = []
    for package, names, module in _IMPORT.findall(file.read_text("utf-8")):
        found += [module or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return found
