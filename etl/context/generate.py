"""Render the context files, and write them without harm to what a person wrote."""

import hashlib
import os
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from etl.context.codebase_map import render_map
from etl.context.history import History, load_history
from etl.context.llms_txt import render_llms_txt
from etl.context.tree import LLMS_TXT, MAP, list_files
from etl.errors import EtlError
from etl.files import read_text, write_atomic
from etl.projects import repository
from etl.read.redact import redact

DEFAULT_BUDGET = 16_000
SMALLEST_BUDGET = 1_000
STAMP = "<!-- Written by `etl context generate`, which leaves this file alone once it is edited. Checksum {} -->\n"
ANY_STAMP = re.compile(r"^<!-- Written by `etl context generate`.* Checksum (\w+) -->\n", re.MULTILINE)


class ContextFile(BaseModel):
    """`status` is None until the file is written."""

    name: str
    path: Path | None
    text: str
    status: Literal["written", "unchanged"] | None = None


def render_context(
    project: str | Path | None = None,
    *,
    db: str | Path | None = None,
    all_projects: bool = False,
    llms_txt: bool = False,
    codebase_map: bool = False,
    budget: int = DEFAULT_BUDGET,
) -> list[ContextFile]:
    """The chosen files (both, if neither is chosen) as they would be written. `budget` is the map's size in bytes."""
    if budget < SMALLEST_BUDGET:
        raise EtlError(f"a budget of {budget} bytes is too small for a map; give at least {SMALLEST_BUDGET}")
    history = load_history(db, project, all_projects)
    folder = _folder(project, history)
    if folder is None and codebase_map:
        raise EtlError("there is no checkout to map; run this in the project's folder, or give it with --project")
    files = list_files(folder) if folder else []
    with_map = folder is not None and (codebase_map or not llms_txt)
    texts = {}
    if llms_txt or not codebase_map:
        has_map = with_map or (folder is not None and (folder / MAP).is_file())
        texts[LLMS_TXT] = render_llms_txt(folder, files, history, has_map)
    if folder and with_map:
        texts[MAP] = render_map(folder, files, history.activity, budget - len(_stamped("")))
    return [
        ContextFile(name=name, path=folder / name if folder else None, text=_stamped(text))
        for name, text in texts.items()
    ]


def generate_context(
    project: str | Path | None = None,
    *,
    db: str | Path | None = None,
    all_projects: bool = False,
    llms_txt: bool = False,
    codebase_map: bool = False,
    budget: int = DEFAULT_BUDGET,
    force: bool = False,
) -> list[ContextFile]:
    """Write llms.txt and .etl/codebase-map.md, or the one chosen, into the project's folder.

    Nothing is written if either was written or edited by hand, unless `force` is given.
    """
    files = render_context(
        project, db=db, all_projects=all_projects, llms_txt=llms_txt, codebase_map=codebase_map, budget=budget
    )
    paths = [_writable(file, force) for file in files]
    for file, path in zip(files, paths, strict=True):
        file.status = "unchanged" if _present_text(path) == file.text else "written"
        if file.status == "written":
            write_atomic(path, file.text)
    return files


def _folder(project: str | Path | None, history: History) -> Path | None:
    """The checkout that is described, if there is one on this disk."""
    named = os.path.expanduser(project if project is not None else ".")
    for place in (named, *history.roots):
        if os.path.isdir(place):
            found = repository(place)
            folder = found.worktree if found else Path(place).resolve()
            # Neither the home folder nor the root of a disk is a project, and listing one would take minutes.
            return None if folder in (Path.home().resolve(), folder.parent) else folder
    return None


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _stamped(text: str) -> str:
    """The stamp goes after the title and summary, where the llms.txt form allows free text."""
    *head, rest = redact(text).split("\n\n", 2)
    opening = "".join(f"{part}\n\n" for part in head)
    return opening + STAMP.format(_checksum(f"{opening}\n{rest}")) + f"\n{rest}"


def _present_text(path: Path) -> str | None:
    try:
        return read_text(path)
    except EtlError:
        return None


def _writable(file: ContextFile, force: bool) -> Path:
    path = file.path
    if path is None:
        raise EtlError("there is no checkout to write into; run this in the project's folder, or try: etl context show")
    if not Path(os.path.realpath(path)).is_relative_to(path.parents[file.name.count("/")]):
        raise EtlError(f"{path} is a link that leads out of the project; remove the link")
    if os.path.lexists(path) and not force:
        text = _present_text(path) or ""
        stamp = ANY_STAMP.search(text)
        if not stamp or stamp[1] != _checksum(text.replace(stamp[0], "", 1)):
            raise EtlError(
                f"{path} was {'edited' if stamp else 'written'} by hand, so nothing was written; replace it with "
                f"--force, or write only the other file with {'--llms-txt' if file.name == MAP else '--codebase-map'}"
            )
    return path
