"""Looking up the proven fixes of an error. The rows are plain, so that `etl fix` starts without pydantic."""

import difflib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from etl.errors import EtlError
from etl.knowledge.wording import valid_text
from etl.parse.signatures import signatures
from etl.projects import select_project
from etl.store.reading import connect, rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FIELDS = ("ts", "project", "error", "command", "change", "files", "diff", "signature", "session_id")
_MOST_DIFF_LINES = 60

# Part of an error finds the whole, when it is long enough to mean something.
_MATCHING = """
select f.*, f.signature = wanted.signature as is_exact
from fixes as f
join (select unnest($signatures) as signature) as wanted
    on f.signature = wanted.signature or (length(wanted.signature) >= 12 and contains(f.signature, wanted.signature))
where $project is null or f.project = $project
qualify row_number() over (partition by f.failure_id order by is_exact desc, f.signature) = 1
order by is_exact desc, f.ts desc, f.failure_id
limit $limit
"""


def search_fixes(
    error: str,
    *,
    limit: int = 5,
    db: str | Path | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> list[dict[str, Any]]:
    """The latest proven fixes of the errors in a text, whatever its paths, line numbers and addresses."""
    if not error.strip():
        raise EtlError("the error text is empty; give it as an argument or on standard input")
    if limit < 1:
        raise EtlError("the limit must be 1 or more")
    wanted = [signature for signature, _ in signatures(valid_text(error))]
    with connect(db) as con:
        values = {
            "signatures": wanted,
            "project": select_project(con, project, all_projects),
            "limit": min(limit, 2**31),
        }
        found = rows(con, _MATCHING, values) if wanted else []
        return [{name: _diff(con, row) if name == "diff" else row[name] for name in FIELDS} for row in found]


def _diff(con: "DuckDBPyConnection", fix: dict[str, Any]) -> str:
    """The changes in order, as a diff without line numbers: a transcript has only the changed passages."""
    lines, shown = [], None
    query = "select path, command, input from fix_steps where failure_id = ? and role = 'changed' order by seq"
    for path, command, arguments in con.execute(query, [fix["failure_id"]]).fetchall():
        if path is None:
            lines.append(f"$ {command}")
        else:
            name = max((file for file in fix["files"] if path.endswith(file)), key=len, default=path)
            lines += [] if path == shown else [f"--- {name}", f"+++ {name}"]
            lines += _hunks(json.loads(arguments or "{}"))
        shown = path
    return "\n".join(lines)


def _hunks(arguments: dict[str, Any]) -> list[str]:
    edits = arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]
    lines = []
    for edit in (edit for edit in edits if isinstance(edit, dict)):
        old = str(edit.get("old_string") or "")
        new = str(edit.get("new_string") or edit.get("content") or edit.get("new_source") or "")
        hunks = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm=""))[2:]
        lines += ["@@" if line.startswith("@@") else line for line in hunks]
    if len(lines) > _MOST_DIFF_LINES:
        return [*lines[:_MOST_DIFF_LINES], f"… {len(lines) - _MOST_DIFF_LINES} more lines"]
    return lines
