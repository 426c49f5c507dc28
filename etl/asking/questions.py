"""The named questions in the packs' queries/questions/. A file's first line asks, and its second says what a row is."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from pydantic import BaseModel

from etl.config import load_config
from etl.engine.layout import stored_folders
from etl.engine.packs import PackFile, pack_files, pack_folders
from etl.engine.questions import answer
from etl.engine.reading import connect
from etl.errors import EtlError, did_you_mean
from etl.files import read_text
from etl.store.paths import locate
from etl.store.reading import Row
from etl.store.scope import select_project


class Question(BaseModel):
    name: str
    question: str
    rows: str
    sql: str


class Reply(BaseModel):
    project: str | None
    columns: list[str]
    rows: list[Row]


def _files(stored: Sequence[Path]) -> dict[str, PackFile]:
    """The question files of the built-in, configured and `stored` packs. Of two with one name, the later counts."""
    return {file.name: file for file in pack_files(pack_folders(load_config(), stored)) if file.role == "question"}


def _last_packs(db: str | Path | None) -> list[Path]:
    """Questions can be listed and shown before there is a store."""
    if not locate(db).db.exists():
        return []
    with connect(db) as con:
        return stored_folders(con)


def _named(name: str, stored: Sequence[Path]) -> PackFile:
    known = _files(stored)
    if name not in known:
        raise EtlError(f'no question "{name}"' + (did_you_mean(name, known) or "; `etl ask` lists them"))
    return known[name]


def question(name: str, db: str | Path | None = None) -> Question:
    return _read(_named(name, _last_packs(db)))


def questions(db: str | Path | None = None) -> list[Question]:
    return [_read(file) for _, file in sorted(_files(_last_packs(db)).items())]


def _read(file: PackFile) -> Question:
    sql = read_text(Path(file.path), errors="replace")
    head = [line.lstrip("- ") for line in takewhile(lambda line: line.startswith("--"), sql.lstrip().splitlines())]
    asks, rows = [*head, "", ""][:2]
    return Question(name=file.name, question=asks, rows=rows, sql=sql)


def ask(
    name: str, *, db: str | Path | None = None, project: str | Path | None = None, all_projects: bool = False
) -> Reply:
    """Answer a named question for one project, or for all."""
    if not locate(db).db.exists():
        _named(name, [])  # A misspelled name is reported before the missing store.
    with connect(db) as con:
        file = _named(name, stored_folders(con))
        chosen = select_project(con, project, all_projects)
        columns, rows = answer(con, file, chosen)
    return Reply(project=chosen, columns=columns, rows=rows)
