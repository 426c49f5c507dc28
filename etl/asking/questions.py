"""The named questions in the packs' queries/questions/. A file's first line asks, and its second says what a row is."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from etl.config import load_config
from etl.engine.layout import stored_folders
from etl.engine.packs import PackFile, pack_files, pack_folders
from etl.engine.questions import answer
from etl.engine.reading import connect
from etl.errors import EtlError, did_you_mean
from etl.files import read_text
from etl.projects import select_project
from etl.store.paths import locate


class Question(BaseModel):
    name: str
    question: str
    rows: str
    sql: str


class Reply(BaseModel):
    project: str | None
    columns: list[str]
    rows: list[dict[str, Any]]


def question_files(folders: Sequence[Path]) -> dict[str, PackFile]:
    """A user's question takes the place of a built-in one of its name."""
    return dict(sorted({file.name: file for file in pack_files(folders) if file.role == "question"}.items()))


def questions(db: str | Path | None = None) -> list[Question]:
    """Those of the built-in pack, the configured packs and the packs of the last run."""
    folders = []
    if locate(db).db.exists():
        with connect(db) as con:
            folders = stored_folders(con)
    return [_read(file) for file in question_files(pack_folders(load_config(), folders)).values()]


def _read(file: PackFile) -> Question:
    sql = read_text(Path(file.path), errors="replace")
    head = [line.lstrip("- ") for line in takewhile(lambda line: line.startswith("--"), sql.lstrip().splitlines())]
    question, rows = [*head, "", ""][:2]
    return Question(name=file.name, question=question, rows=rows, sql=sql)


def find_question(name: str, db: str | Path | None = None) -> Question:
    known = {question.name: question for question in questions(db)}
    if name not in known:
        raise _unknown(name, known)
    return known[name]


def _unknown(name: str, known: dict[str, Any]) -> EtlError:
    return EtlError(f'no question "{name}"' + (did_you_mean(name, known) or "; `etl ask` lists them"))


def ask(
    name: str, *, db: str | Path | None = None, project: str | Path | None = None, all_projects: bool = False
) -> Reply:
    """Answer a named question for one project, or for all."""
    if not locate(db).db.exists():
        find_question(name, db)  # A wrong name is the first thing to mend.
    with connect(db) as con:
        known = question_files(pack_folders(load_config(), stored_folders(con)))
        if name not in known:
            raise _unknown(name, known)
        chosen = select_project(con, project, all_projects)
        columns, rows = answer(con, known[name], chosen)
    return Reply(project=chosen, columns=columns, rows=rows)
