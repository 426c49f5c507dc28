"""Where a row of a relation stands in the transcripts, and the words that it came from."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from etl.datalog.plan import ID_TYPES, Scan
from etl.store.reading import rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

QUOTE_LENGTH = 240
VALUE_LENGTH = 100

_RESULT_COLUMNS = {"output", "outcome", "exit_code", "result"}


@dataclass(frozen=True)
class Quote:
    """`label` is the author of a message, the tool of a call, or the outcome of a result."""

    file: str
    line: int
    label: str
    text: str


def shown(value: Any) -> str:
    """A value as it would be written in Datalog, cut short if it is long."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= VALUE_LENGTH else f"{text[:VALUE_LENGTH]}…{text[-1]}"


def quotes(con: DuckDBPyConnection, scan: Scan, row: Mapping[str, Any], values: Sequence[Any]) -> list[Quote]:
    """The passages behind a row. Of a long one, the part that holds one of the conclusions' `values`."""
    name, types = scan.signature.name, scan.signature.columns
    own = [row[column] for column in scan.matches if types[column] == "text"]
    hints = _hints(values)
    if name == "actions":
        return _action(row, hints, with_result=bool(_RESULT_COLUMNS & scan.matches.keys()))
    if name == "messages":
        return [_message(row, hints)]
    if row.get("file") and row.get("line"):
        return [Quote(row["file"], row["line"], name, _excerpt(str(row.get("value") or row.get("kind")), hints))]
    parsed = [_flat(value) for value in own if value and value.strip()]
    for column, kind in types.items():
        is_id = kind in ID_TYPES - {"session"} or (kind == "text" and column.endswith("_id"))
        if is_id and (found := quotes_of(con, row[column], hints + parsed, parsed)):
            return found
    return []


def quotes_of(
    con: DuckDBPyConnection, id: str, values: Sequence[Any], found: Sequence[str] | None = None
) -> list[Quote]:
    """The call or message with this id. A call's result is quoted too, unless all that was `found` is in the call."""
    hints = _hints(values)
    for action in rows(con, "select * from actions where action_id = ? limit 1", [id]):
        is_in_call = found is not None and all(value.lower() in _flat(_call(action)).lower() for value in found)
        return _action(action, hints, with_result=not is_in_call)
    return [_message(message, hints) for message in rows(con, "from messages where message_id = ? limit 1", [id])]


def _hints(values: Sequence[Any]) -> list[str]:
    return [_flat(value) for value in values if isinstance(value, str) and value.strip()]


def _message(message: Mapping[str, Any], hints: Sequence[str]) -> Quote:
    return Quote(message["file"], message["line"], message["author"], _excerpt(message["text"] or "", hints))


def _call(action: Mapping[str, Any]) -> str:
    return str(action["command"] or action["path"] or action["input"] or "")


def _action(action: Mapping[str, Any], hints: Sequence[str], with_result: bool) -> list[Quote]:
    found = [Quote(action["file"], action["line"], action["tool"], _excerpt(_call(action), hints))]
    if with_result and action["output"]:
        text = _excerpt(action["output"], hints, prefers_end=True)
        found.append(Quote(action["file"], action["result_line"] or action["line"], action["outcome"], text))
    return found


def _flat(text: str) -> str:
    return " ".join(text.split())


def _excerpt(text: str, hints: Sequence[str], prefers_end: bool = False) -> str:
    text = _flat(text)
    places = (text.find(hint[:60]) for hint in sorted(hints, key=len, reverse=True))
    place = next((place for place in places if place >= 0), len(text) if prefers_end else 0)
    start = max(0, min(place - QUOTE_LENGTH // 6, len(text) - QUOTE_LENGTH))
    end = start + QUOTE_LENGTH
    return f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"
