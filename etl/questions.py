"""The named questions in queries/questions/. A file's first line asks, and its second says what one row is."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from etl.errors import EtlError, did_you_mean
from etl.projects import select_project
from etl.resources import data_folder


class Question(BaseModel):
    name: str
    question: str
    rows: str
    sql: str


class Reply(BaseModel):
    project: str | None
    columns: list[str]
    rows: list[dict[str, Any]]


def questions() -> list[Question]:
    found = []
    for file in sorted((data_folder("queries") / "questions").glob("*.sql")):
        sql = file.read_text(encoding="utf-8")
        question, rows = (line.removeprefix("-- ") for line in sql.splitlines()[:2])
        found.append(Question(name=file.stem, question=question, rows=rows, sql=sql))
    return found


def find_question(name: str) -> Question:
    known = {question.name: question for question in questions()}
    if name not in known:
        raise EtlError(f'no question "{name}"' + (did_you_mean(name, known) or "; `etl ask` lists them"))
    return known[name]


def ask(
    name: str, *, db: str | Path | None = None, project: str | Path | None = None, all_projects: bool = False
) -> Reply:
    """Answer a named question for one project, or for all."""
    from etl.store.reading import connect

    question = find_question(name)
    with connect(db) as con:
        chosen = select_project(con, project, all_projects)
        result = con.execute(question.sql, {"project": chosen})
        columns = [column[0] for column in result.description]
        rows = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
    return Reply(project=chosen, columns=columns, rows=rows)
