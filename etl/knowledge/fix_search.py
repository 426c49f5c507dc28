"""Looking up the proven fixes of an error. The rows are plain, so that `etl fix` starts without pydantic."""

import difflib
import re
from pathlib import Path

from duckdb import DuckDBPyConnection

from etl import tables
from etl.engine.layout import stored_graph
from etl.engine.reading import connect
from etl.errors import EtlError
from etl.knowledge.wording import storable
from etl.parse.output.errors import failures
from etl.parse.signatures import Failure, matches, reduced, same_test
from etl.resources import script
from etl.store.reading import Row, ask
from etl.store.scope import select_project

FIELDS = ("ts", "project", "error", "command", "change", "files", "diff", "signature", "session_id", "is_silenced")
_FIRST_DIFF_LINES = 40
_LATER_DIFF_LINES = 12
_FEWEST_LINES_OF_A_CHANGE = 8
_LONGEST_LINE = 200
_SHORTEST_PART = 12


def search_fixes(
    error: str,
    *,
    limit: int = 5,
    db: str | Path | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> list[Row]:
    """The latest proven fixes of the errors in a text, whatever its paths, line numbers and addresses."""
    if not error.strip():
        raise EtlError("the error text is empty; give it as an argument or on standard input")
    if limit < 1:
        raise EtlError("the limit must be 1 or more")
    with connect(db) as con:
        tables.use(stored_graph(con).tables)
        known = ask(con, "knowledge/fixes", project=select_project(con, project, all_projects))
        found = _matching(storable(error).strip(), known)[:limit]
        for number, fix in enumerate(found):
            fix["diff"] = _diff(con, fix, _LATER_DIFF_LINES if number else _FIRST_DIFF_LINES)
    return [{name: fix[name] for name in FIELDS} for fix in found]


def _matching(text: str, fixes: list[Row]) -> list[Row]:
    """The fixes of the errors in the text. If there are none and the text is one line, of errors that contain it."""
    asked = {
        folder: failures(text, folder) for folder in {"", *(fix["folder"] for fix in fixes if fix["folder"] in text)}
    }
    known = [
        (fix, Failure(fix["signature"], fix["error"], *(fix[part] for part in Failure._fields[2:]))) for fix in fixes
    ]
    found = [
        fix
        for fix, old in known
        if text in old[:2] or matches(asked.get(fix["folder"], asked[""]), old, fix["signatures"], is_whole=False)
    ]
    if not found and "\n" not in text and len(text) >= _SHORTEST_PART:
        forms = {text, reduced(text, keeps_numbers=True), *(new.signature for new in asked[""])}
        parts = [form for form in forms if len(form) >= _SHORTEST_PART]
        holds = re.compile("|".join(rf"(?<!\w){re.escape(part)}(?!\w)" for part in parts)).search
        file = next((new.subject for new in asked[""]), "")
        found = [
            fix
            for fix, old in known
            if holds(old.signature) or holds(old.line)
            if old.runner or not (file and old.subject) or same_test(file, old.subject)
        ]
    by_pass: dict[str, Row] = {}
    for fix in found:
        by_pass.setdefault(fix["pass_id"], fix)
    return list(by_pass.values())


def _diff(con: DuckDBPyConnection, fix: Row, room: int) -> str:
    """The changes in order, as a diff without line numbers: a transcript has only the changed passages."""
    lines, shown = [], None
    changes = con.execute(script("knowledge/changes"), [fix["failure_id"]]).fetchall()
    if not changes:  # A user's rule has proved it.
        return str(fix["change"])
    for path, command, passages in changes:
        if path is None:
            lines.append(f"$ {' '.join(command.split())}")
        else:
            name = max((file for file in fix["files"] if path.endswith(file)), key=len, default=path)
            lines += [] if path == shown else [f"--- {name}", f"+++ {name}"]
            lines += _cut(_hunks(passages), max(room // len(changes), _FEWEST_LINES_OF_A_CHANGE))
        shown = path
    return "\n".join(
        line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in _cut(lines, room + 3)
    )


def _hunks(passages: list[tuple[str, str]]) -> list[str]:
    lines = []
    for old, new in passages:
        hunks = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm=""))[2:]
        lines += ["@@" if line.startswith("@@") else line for line in hunks]
    return lines


def _cut(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"… {len(lines) - most} more lines"]
