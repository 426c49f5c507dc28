"""The names from the code that edits write and that claims mention. By rules/tables/removals.toml."""

import re
from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from etl.read.repository.files import kind
from etl.tables import listed_words, regex
from etl.words import IDENTIFIER

_EDITS = """
select action_id, session_id, seq, ts, coalesce(branch, ''), relative_path,
    string_agg(old_text, chr(10)), string_agg(new_text, chr(10))
from actions join action_hunks using (action_id, session_id)
where outcome = 'ok' and relative_path is not null
group by all
"""
_LINK = re.compile(r"\w+://\S+")
_FILE = re.compile(r"(?<![\w./@~-])(?:\./)?((?:[\w.@~-]*/)*[\w.-]*\w\.[A-Za-z]\w{0,9})(?![\w/(-]|\.\w)")
# A plain word counts only as a call, or in backticks with a hyphen. Any other could be prose from a comment.
_SET_AS_CODE = re.compile(r"`(?:--)?([a-z]\w*(?:-\w+)+)`|`(?:\w+\.)*([^\W\d]\w{3,})\([^`]*\)`|\b([^\W\d]\w{3,})\(\)")
_NEAR = 60


def parse_edits(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    prose, rows = kind("prose"), []
    for *edit, path, old_text, new_text in con.execute(_EDITS).fetchall():
        old, new = (set() if prose.search(path) else set(IDENTIFIER.findall(text)) for text in (old_text, new_text))
        rows.append((*edit, path, sorted(new), sorted(old - new)))
    return {"edit_names": rows}


def parse_claims(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    claims = con.execute("select claim_id, project, content from claims where project is not null").fetchall()
    return {"claim_names": [(claim, project, *mentions(content)) for claim, project, content in claims]}


def mentions(text: str) -> tuple[list[str], list[str], bool]:
    """The identifiers and the files that a text takes to be there, and whether it tells of any removal."""
    text = _LINK.sub(" ", text) if "://" in text else text
    names = {*IDENTIFIER.findall(text), *map("".join, _SET_AS_CODE.findall(text))}
    files = {file for word in text.split() if "." in word[:-1] for file in _FILE.findall(word)}
    files = {file for file in files if not kind("unread").search(file)}
    lowered = text.lower()
    if not any(cue in lowered for cue in listed_words("removals", "cues")):
        return sorted(names), sorted(files), False
    gone = {name for name in names | files if _is_told_gone(text, name)}
    return sorted(names - gone), sorted(files - gone), bool(regex("removals", "anywhere").search(text))


def _is_told_gone(text: str, name: str) -> bool:
    before, _, after = text.partition(name)
    return bool(regex("removals", "before").search(before[-_NEAR:]) or regex("removals", "after").match(after))
