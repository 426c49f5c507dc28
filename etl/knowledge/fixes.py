"""Earlier proven fixes of an error."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from etl.knowledge.fix_search import search_fixes


class Fix(BaseModel):
    """`command` failed with `error`, `change` followed, and the same command passed at `ts`.

    `is_silenced`: the change turned the check off, and mended nothing.
    """

    ts: datetime | None
    project: str | None
    error: str
    command: str
    change: str
    files: list[str]
    diff: str
    signature: str
    session_id: str
    is_silenced: bool = False


def find_fixes(
    error: str,
    *,
    limit: int = 5,
    db: str | Path | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> list[Fix]:
    """The latest proven fixes of the errors in a text, whatever its paths, line numbers and addresses."""
    found = search_fixes(error, limit=limit, db=db, project=project, all_projects=all_projects)
    return [Fix(**row) for row in found]
