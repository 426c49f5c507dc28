"""The named questions in the packs' queries/questions/. A file's first line asks, and its second says what a row is."""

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


def _files(db: str | Path | None) -> dict[str, PackFile]:
    """Those of the built-in pack, the configured packs and the packs of the last run. A later one takes a name over."""
    folders = []
    if locate(db).db.exists():
        with connect(db) as con:
            folders = stored_folders(con)
    return {file.name: file for file in pack_files(pack_folders(load_config(), folders)) if file.role == "question"}


def question_file(name: str, db: str | Path | None) -> PackFile:
    known = _files(db)
    if name not in known:
        raise EtlError(f'no question "{name}"' + (did_you_mean(name, known) or "; `etl ask` lists them"))
    return known[name]


def questions(db: str | Path | None = None) -> list[Question]:
    return [read_question(file) for _, file in sorted(_files(db).items())]


def read_question(file: PackFile) -> Question:
    sql = read_text(Path(file.path), errors="replace")
    head = [line.lstrip("- ") for line in takewhile(lambda line: line.startswith("--"), sql.lstrip().splitlines())]
    question, rows = [*head, "", ""][:2]
    return Question(name=file.name, question=question, rows=rows, sql=sql)


def ask(
    name: str, *, db: str | Path | None = None, project: str | Path | None = None, all_projects: bool = False
) -> Reply:
    """Answer a named question for one project, or for all."""
    file = question_file(name, db)
    with connect(db) as con:
        chosen = select_project(con, project, all_projects)
        columns, rows = answer(con, file, chosen)
    return Reply(project=chosen, columns=columns, rows=rows)
