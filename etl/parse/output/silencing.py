"""Changes that turn a check off instead of satisfying it, by rules/tables/silencing.toml."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from etl.tables import pattern, screen

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LONGEST_MARKER = 40
_CHANGES = """
    select action_id, session_id, kind, replace(path, '\\', '/'),
        string_agg(old_text, chr(10) order by position), string_agg(new_text, chr(10) order by position)
    from actions join action_hunks using (action_id, session_id)
    where outcome = 'ok' and path is not null and session_id in (select unnest($1::text[]))
    group by action_id, session_id, kind, path, seq
    order by session_id, seq
"""
_SCRIPTS = """
    select action_id, session_id, actions.command, bool_or(operation = 'write' or writes != [] or stdin is not null)
    from actions join command using (session_id)
    where action = action_id and outcome = 'ok' and session_id in (select unnest($1::text[]))
        and (operation is distinct from 'read' and operation is distinct from 'search' or writes != [])
    group by all
"""


def silencing_calls(con: DuckDBPyConnection, sessions: list[str]) -> Iterator[tuple[str, str, str]]:
    written: dict[tuple[str, str], str] = {}
    for action, session, kind, path, old, new in con.execute(_CHANGES, [sessions]).fetchall():
        if kind == "write":
            old, written[session, path] = written.get((session, path), ""), new
        if how := silenced_by_edit(path, old, new):
            yield action, session, how
    for action, session, script, writes in con.execute(_SCRIPTS, [sessions]).fetchall():
        if how := silenced_by_command(script, writes=bool(writes)):
            yield action, session, how


def silenced_by_edit(path: str, old: str, new: str) -> str | None:
    if pattern("silencing", "prose_files").search(path):
        return None
    if (marked := _found("markers", new)) and (added := marked - _found("markers", old)):
        return next(iter(added))[:_LONGEST_MARKER]
    if pattern("silencing", "ignore_files").search(path) and len(new) > len(old):
        return "ignores more"
    if pattern("silencing", "linter_files").search(path):
        return "changes the linter's settings"
    if pattern("silencing", "settings_files").search(path):
        is_list_longer = pattern("silencing", "exempting_lists").search(new) and len(new) > len(old)
        has_fewer_checks = _found("checks", old) - _found("checks", new)
        if is_list_longer or has_fewer_checks or _found("settings", new) - _found("settings", old):
            return "loosens its settings"
    if (tests := _found("tests", old).total()) and _found("tests", new).total() < tests:
        return "removes a test"
    if pattern("silencing", "test_files").search(path) and _found("assertions", old) - _found("assertions", new):
        put = set(map(str.strip, new.splitlines())) - set(map(str.strip, old.splitlines()))
        if all(map(pattern("silencing", "inert_lines").match, put)):
            return "removes an assertion"
    return None


def silenced_by_command(script: str, *, writes: bool) -> str | None:
    if pattern("silencing", "removing_commands").search(script):
        return "removes a test"
    found = pattern("silencing", "commands").search(script)
    found = found or (pattern("silencing", "written_by_commands").search(script) if writes else None)
    return found[0].strip()[:_LONGEST_MARKER] if found else None


def _found(name: str, text: str) -> Counter[str]:
    """The matches that do not start inside a word, as `t.skip` does in `list.skip`."""
    if not screen("silencing", name)(text):
        return Counter()
    return Counter(
        found[0].strip()
        for found in pattern("silencing", name).finditer(text)
        if not (found.start() and text[found.start() - 1 : found.start() + 1].isalnum())
    )
