"""The notes that somebody wrote down on purpose: with `bd`, with a memory tool, or in prose after a prefix."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from hashlib import md5
from typing import Any, NamedTuple

import orjson
from duckdb import DuckDBPyConnection

from etl.parse.git.calls import calls_of
from etl.read.values import object_of
from etl.tables import from_tables, pattern, table
from etl.text import one_line

_MESSAGES = """
select message_id, session_id, ts, text from messages
where regexp_matches(text, $prefix) and (
    author = 'human' and kind in ('prompt', 'queued', 'rejection') or author in ('agent', 'subagent') and kind = 'text'
)
"""
_TOOLS = """
select action_id, session_id, ts, tool, input, coalesce(output, '') from actions
where kind in ('mcp', 'other') and outcome in ('ok', 'pending') and json_type(input, 'information') = 'VARCHAR'
    and not regexp_matches(tool, 'transcript[-_]facts')
"""
_FENCED = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)", re.DOTALL)
_NEXT_BLOCK = re.compile(r"\n\s*(?:\n|[-*+•#>|]+ |\d+[.)] )", re.ASCII)
_TAG = re.compile(r'[^!-/:-@\[-`{-~\s][^,;"\[\]\\]*')


class _Carrier(NamedTuple):
    source: str
    session_id: str
    ts: datetime | None
    name: str
    text: str
    bead: str = ""
    label: str = ""
    tags: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    rows: dict[str, tuple[Any, ...]] = {}
    kinds, types = table("notes")["kinds"], table("notes")["prefixes"]
    for one in (*_prose(con), *_bead_calls(con), *_memory_calls(con)):
        kind = one.label if one.label in kinds else None
        bead = one.bead if re.fullmatch(r"[\w.-]+", one.bead) else None
        for prefix, text in _notes(one):
            type_ = types.get(prefix) or kinds.get(kind) or types.get(one.label.upper(), "learned")
            claim = md5((one.source + text).encode(), usedforsecurity=False).hexdigest()[:16]
            rows.setdefault(claim, (claim, *one[:4], type_, kind, text, bead, one.tags, one.entities))
    return {"written_note": list(rows.values())}


def _notes(carrier: _Carrier) -> Iterator[tuple[str, str]]:
    """Each note in the text, with its prefix such as LEARNED.

    A memory needs no prefix, and outside prose the first prefix may be in any case.
    """
    is_prose = carrier.name == "prose-prefix"
    opening, *rest = _prefix().split(carrier.text)
    pieces = list(zip(rest[::2], rest[1::2], strict=True))
    word, colon, after = opening.partition(":")
    if not is_prose and colon and word.upper() in table("notes")["prefixes"]:
        pieces.insert(0, (word.upper(), after))
    elif carrier.name in ("bead-memory", "memory-tool"):
        pieces.insert(0, ("", opening))
    for prefix, body in pieces:
        # In prose a note ends with its paragraph or list item.
        text = one_line(_NEXT_BLOCK.split(body, 1)[0] if is_prose else body)
        is_placeholder = re.fullmatch(rf"(?a:{pattern('notes', 'placeholders').pattern})\W*", text)
        if any(map(str.isalpha, text)) and not is_placeholder:
            yield prefix, text


def _prefix_words() -> str:
    return f"({'|'.join(table('notes')['prefixes'])})[*_]*:"


@from_tables
def _prefix() -> re.Pattern[str]:
    """A prefix starts a line, a list item or a sentence."""
    start = r"^[ \t]*(?:[-*+•#]+[ \t]+|\d+[.)][ \t]+)?|(?<=[.!?])[ \t]+"
    return re.compile(rf"(?:{start})[*_]*{_prefix_words()}(?:\*\*|__)?\s*", re.MULTILINE | re.ASCII)


def _prose(con: DuckDBPyConnection) -> Iterator[_Carrier]:
    for message, session_id, ts, text in con.execute(_MESSAGES, {"prefix": _prefix_words()}).fetchall():
        yield _Carrier(message, session_id, ts, "prose-prefix", _FENCED.sub("\n\n", text))


def _bead_calls(con: DuckDBPyConnection) -> Iterator[_Carrier]:
    for call in calls_of(con, ["bd"]):
        # The exit status is that of the whole call, so what `bd` itself printed comes first.
        went_well = call.outcome in ("ok", "pending") and not pattern("notes", "bead_failures").search(call.output)
        for command in call.commands if went_well or pattern("notes", "bead_successes").search(call.output) else ():
            match command.given.operands:
                case ["remember", *words]:
                    name, bead = "bead-memory", ""
                case ["comment" | "comments", "add", bead, *words] | ["comment", bead, *words]:
                    name = "bead-comment"
                case _:
                    continue
            text = " ".join(words) if words not in ([], [""], ["-"]) else command.stdin or ""
            yield _Carrier(call.action, call.session_id, call.ts, name, text, bead)


def _memory_calls(con: DuckDBPyConnection) -> Iterator[_Carrier]:
    for action, session_id, ts, tool, stored, output in con.execute(_TOOLS).fetchall():
        if not pattern("notes", "memory_tools").search(tool) or pattern("notes", "memory_failures").search(output):
            continue
        given = orjson.loads(stored)
        metadata, listed = given.get("metadata"), given.get("entities")
        with suppress(orjson.JSONDecodeError):
            metadata = orjson.loads(metadata) if isinstance(metadata, str) else metadata
        metadata = object_of(metadata)
        bead = _first(metadata.get("bead"), metadata.get("bead_id"))
        label = _first(given.get("type"), metadata.get("type")).lower().replace("-", "_")
        # Tags come as a list or as one string with commas.
        found = _TAG.findall(_first(given.get("tags"), metadata.get("tags")).lower())
        tags = tuple(tag.strip().replace(" ", "-") for tag in found)
        entities = tuple(map(_entity, listed if isinstance(listed, list) else ()))
        yield _Carrier(action, session_id, ts, "memory-tool", given["information"], bead, label, tags, entities)


def _entity(given: Any) -> str:
    if not isinstance(given, dict):
        return _first(given)
    return ":".join(filter(None, [_first(given.get("type")), _first(*map(given.get, ("slug", "name", "raw")))]))


def _first(*values: Any) -> str:
    """The first that is given, as text."""
    value = next((value for value in values if value is not None), "")
    return value if isinstance(value, str) else orjson.dumps(value).decode()
