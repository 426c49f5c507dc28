"""Reading spec files, and keeping their requirements in the store."""

from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from etl.engine.change import Change
from etl.errors import EtlError
from etl.files import read_text
from etl.read.redact import redact
from etl.store import bulk

if TYPE_CHECKING:
    from etl.parse.plans.requirements import Requirement

MAX_BYTES = 500_000
MAX_LINES = 10_000
MAX_REQUIREMENTS = 1_000


def read_spec(path: str) -> str:
    """The redacted text, with every line where it is in the file."""
    if Path(path).exists() and not Path(path).is_file():
        raise EtlError(f"{path} is not a file; give a Markdown spec")
    text = read_text(Path(path), MAX_BYTES)
    if "\0" in text:
        raise EtlError(f"{path} is not text; give a Markdown spec")
    if text.count("\n") > MAX_LINES:
        raise EtlError(f"{path} has more lines than the limit of {MAX_LINES:,}; split it")
    clean = redact(text)
    if clean.count("\n") == text.count("\n"):
        return clean
    # A secret of several lines became one mark. Blank lines are added after it, so that later lines keep their numbers.
    before, after = text.split("\n"), clean.split("\n")
    lines: list[str] = []
    for tag, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        lines += after[first:last] + [""] * (0 if tag == "equal" else (end - start) - (last - first))
    return "\n".join(lines)


def requirements_of(markdown: str, path: str) -> "list[Requirement]":
    from etl.parse.plans.requirements import find_requirements

    try:
        found = find_requirements(markdown)
    except EtlError as error:
        raise EtlError(f"{path}: {error}") from error
    if len(found) > MAX_REQUIREMENTS:
        raise EtlError(f"{path} has {len(found):,} requirements, and the limit is {MAX_REQUIREMENTS:,}; split it")
    return found


def store_requirements(con: DuckDBPyConnection, path: str, project: str | None, markdown: str) -> None:
    found = requirements_of(markdown, path)
    rows = [(path, project, one.line, one.text, one.lead, one.is_in_scope, one.code) for one in found]
    con.execute("update added.specs set markdown = ? where spec_path = ?", [markdown, path])
    con.execute("delete from archived.spec_requirements where spec_path = ?", [path])
    bulk.insert(con, "archived.spec_requirements", rows)


def forget(change: Change, path: str) -> None:
    con = change.con
    for (project,) in con.execute("select project from added.specs where spec_path = ?", [path]).fetchall():
        change.touch(project or "")
    con.execute("delete from added.specs where spec_path = ?", [path])
    for table in ("requirements", "sightings", "checks", "claims", "evidence"):
        con.execute(f"delete from archived.spec_{table} where spec_path = ?", [path])
    con.execute("delete from archived.watched_files where path = ? and project = ''", [path])
