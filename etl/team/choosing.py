"""Listing what `etl forget` would remove, in temporary tables named doomed_*. It works on a read-only store."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from etl.resources import script
from etl.store import forgotten
from etl.store.folding import add_folding
from etl.text import folded

# Tables that `_other_tables` skips: they hold nothing of anyone's work, or are cleared in a way of their own.
_APART = {"settings", "prices", "tag_words", "sources", "folders", "exported_lines", *forgotten.ARCHIVED}
_OF_REPOSITORY = "repo_id in (select repo_id from doomed_repositories)"
_OF_COMMIT = "hash in (select hash from doomed_commits)"
# A row that holds the text only in a list of names is counted here, but survives: record.sql takes the name out of the
# list before rows are deleted.
_REPOSITORY = {
    "repositories": _OF_REPOSITORY,
    "repo_commits": _OF_COMMIT,
    "repo_changes": f"{_OF_COMMIT} or any_holds(dropped_names)",
    "repo_standings": f"{_OF_REPOSITORY} or {_OF_COMMIT}",
    "repo_branches": f"{_OF_REPOSITORY} or (repo_id, name) in (select (repo_id, name) from doomed_branches)",
    "repo_files": f"{_OF_REPOSITORY} or holds(path) or any_holds(names)",
}
_DATES = {"knowledge_reviews": "ts", "commits": "committed_at"}


@dataclass(frozen=True)
class Request:
    """One of the four is given. `project` is a project's name, and `before` is in UTC."""

    sessions: Sequence[str] = ()
    project: str | None = None
    before: datetime | None = None
    matching: str | None = None


def doomed(condition: str) -> str:
    """Turn a condition on what has been forgotten into the same condition on what is about to be."""
    return condition.replace("added.forgotten_", "doomed_")


def choose(con: DuckDBPyConnection, request: Request) -> dict[str, str]:
    """Fill doomed_sessions, doomed_things and doomed_keys. Returns each table's condition for the rows that go."""
    con.execute(script("team/forget/tables"))
    if request.matching:
        add_folding(con)
    con.execute("set variable project = ?::text", [request.project])
    con.execute("set variable before = ?::timestamp", [request.before])
    con.execute("set variable pattern = ?::text", [request.matching and _pattern(request.matching)])
    con.execute("insert into doomed_sessions select unnest(?::text[]), true", [list(request.sessions)])
    for name in (
        *(name for name in ("project", "before", "matching") if getattr(request, name)),
        "repositories",
        "copies",
    ):
        con.execute(script(f"team/forget/{name}").format_map(vars(forgotten)))

    conditions = {f"archived.{table}": doomed(sql) for table, sql in forgotten.ARCHIVED.items()}
    conditions |= {f"teammates.{table}": doomed(sql) for table, sql in forgotten.TEAMMATES.items()}
    for table, condition in conditions.items():
        if table not in ("archived.issues", "teammates.ledger", "teammates.knowledge"):
            con.execute(f"insert into doomed_sessions select distinct session_id, false from {table} where {condition}")
    conditions |= _other_tables(con, request, conditions["teammates.knowledge"])
    return conditions | {f"archived.{table}": sql for table, sql in _REPOSITORY.items()}


def _pattern(text: str) -> str:
    """The folded text, with any spacing, as it stands or as JSON spells it."""
    spelled = {'"': r'\\*"', "\\": r"\\+"}
    words = ("".join(spelled.get(char) or re.escape(char) for char in word) for word in folded(text).split())
    return r"(?:\s|\pZ|\\[nrt])+".join(words)


def _other_tables(con: DuckDBPyConnection, request: Request, of_teammates_entries: str) -> dict[str, str]:
    """The conditions for what people added and what came from outside the transcripts.

    A table's condition follows from the names of its columns, so a new table needs no code here.
    """
    conditions = {}
    for schema, table, columns, texts in con.execute(script("team/forget/columns")).fetchall():
        if table in _APART or table in _REPOSITORY:
            continue
        tests = [forgotten.has_id(name) for name in ("evidence_id", "claim_id", "note_id") if name in columns]
        if "session_id" in columns:
            tests.append(forgotten.IN_SESSION)
        if table == "answers":  # An answer may reword any part of what the model was shown.
            tests.append("list_has_any(sessions, (select list(session_id) from doomed_sessions))")
        if table == "beads":
            tests.append(forgotten.has_id(forgotten.BEAD_ID))
        if request.project and "project" in columns:
            tests.append("project = getvariable('project')")
        if request.before and table in _DATES:
            tests.append(f"{_DATES[table]} < getvariable('before')")
        if request.matching:
            tests += [f'holds("{name}")' for name in texts or () if not name.endswith("_id")]
        conditions[f"{schema}.{table}"] = doomed(" or ".join(tests) or "false")

    con.execute(
        script("team/forget/keys").format(own=conditions["added.knowledge_keys"], teammates=of_teammates_entries)
    )
    conditions["added.feedback"] += " or key in (from doomed_keys)"
    # A spec that loses any row goes whole, or the next run would read it from its file again.
    specs = [table for table in conditions if ".spec" in table]
    parts = (f"select spec_path, project from {table} where {conditions[table]}" for table in specs)
    con.execute(f"create or replace temp table doomed_specs as {' union '.join(parts)}")
    is_doomed_spec = (
        "(spec_path, coalesce(project, '')) in (select (spec_path, coalesce(project, '')) from doomed_specs)"
    )
    return conditions | dict.fromkeys(specs, is_doomed_spec)
