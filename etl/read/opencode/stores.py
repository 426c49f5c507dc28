"""Each session of a store, in the form that `opencode export` prints, plus `root`: a subagent's top session."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from etl.read.salvage import salvage
from etl.read.sink import Document
from etl.read.turns import Fields
from etl.read.values import digest, json_of, text_of

# Only these may be read, since the database also holds credentials and accounts.
TABLES = ("session", "message", "part", "session_v2", "session_message", "session_part")
SQLITE = b"SQLite format 3\0"


def _record(data: Any) -> Fields:
    """Damage shows as a record with the key `damaged`."""
    data = data if type(data) is bytes else str(data).encode()
    value = json_of(data) or next(iter(salvage(data)[0]), None)
    return value if type(value) is dict else {"damaged": True}


def _root(session: Any, parent_of: Callable[[Any], Any]) -> Any:
    for _ in range(20):
        if not (parent := text_of(parent_of(session))):
            break
        session = parent
    return session


def from_files(path: str, messages: str) -> Iterator[Document]:
    def read(file: Path) -> Fields:
        return _record(file.read_bytes())

    def parent_of(session: str) -> Any:
        file = Path(path).with_name(f"{os.path.basename(session)}.json")
        return read(file).get("parentID") if file.is_file() else None

    def load() -> Fields:
        parts = Path(messages).parent.parent / "part"
        return {
            "info": read(Path(path)),
            "root": _root(Path(path).stem, parent_of),
            "messages": [
                {"info": read(file), "parts": [read(part) for part in sorted((parts / file.stem).glob("*.json"))]}
                for file in sorted(Path(messages).glob("*.json"))
            ],
        }

    yield Document("", None, load)


def from_database(path: str, header: bytes) -> Iterator[Document]:
    try:
        with closing(_connect(path, header)) as con:
            tables = [name.decode() for (name,) in con.execute("select name from sqlite_master where type = 'table'")]
            tables = [name for name in TABLES if name in tables]
            con.set_authorizer(_only_conversations)
            yield from _sessions(con, tables)
    except sqlite3.Error as error:
        raise OSError(0, str(error)) from error


def _connect(path: str, header: bytes) -> sqlite3.Connection:
    """Read-only, and without making a file beside the database, which its folder may not allow."""
    has_log, is_in_use = (os.path.exists(path + suffix) for suffix in ("-wal", "-shm"))
    options = ""
    if header[18:19] == b"\2" and not has_log:
        options = "&immutable=1"
    elif has_log and not is_in_use:
        options = f"&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    con = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro{options}", uri=True, timeout=10)
    con.text_factory = bytes
    if "vfs" in options:
        con.execute("pragma locking_mode = exclusive")  # The log's index is then kept in memory.
    return con


def _only_conversations(action: int, table: str | None, *_: Any) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in TABLES else sqlite3.SQLITE_OK


def _sessions(con: sqlite3.Connection, tables: list[str]) -> Iterator[Document]:
    if not {"message", "session_message"} & set(tables):
        return
    changes: dict[str, list[Any]] = defaultdict(list)
    for table in (table for table in tables if table not in ("session", "session_v2")):
        query = f"select session_id, count(*), total(time_updated), max(rowid) from {table} group by session_id"
        for session, *state in con.execute(query).fetchall():
            changes[_text(session)].append(state)
    for table in (table for table in tables if table in ("session", "session_v2")):
        query = f"select id, parent_id, directory, title, version, time_created from {table} order by time_created, id"
        rows = [list(map(_text, row)) for row in con.execute(query).fetchall()]
        parents = {row[0]: row[1] for row in rows}
        for session, parent, directory, title, version, created in rows:
            info = {"id": session, "parentID": parent, "directory": directory, "title": title, "version": version}
            document = {"info": info | {"time": {"created": created}}, "root": _root(session, parents.get)}
            load = partial(_with_messages, con, tables, document, is_first_form=table == "session")
            yield Document(f"{table} {session}", digest(document, changes[session]), load)


def _with_messages(con: sqlite3.Connection, tables: list[str], document: Fields, is_first_form: bool) -> Fields:
    def rows(table: str, columns: str, order: str) -> list[Any]:
        query = f"select {columns} from {table} where session_id = ? order by {order}"
        return con.execute(query, [document["info"]["id"]]).fetchall() if table in tables else []

    def by_message(table: str, order: str) -> dict[bytes, list[Fields]]:
        parts = defaultdict(list)
        for message, data in rows(table, "message_id, data", order):
            parts[message].append(_record(data))
        return parts

    try:
        if is_first_form and (found := rows("message", "id, data", "time_created, id")):
            parts = by_message("part", "id")
            return document | {"messages": [{"info": _record(data), "parts": parts[key]} for key, data in found]}
        found, parts = rows("session_message", "id, type, data", "seq"), by_message("session_part", "ordinal")
    except sqlite3.Error as error:
        raise OSError(0, str(error)) from error
    messages = [_record(data) | {"type": _text(kind)} for _, kind, data in found]
    for (key, *_), message in zip(found, messages, strict=True):
        message["content"] = message.get("content") or parts[key]
    return document | {"messages": messages}


def _text(value: Any) -> Any:
    return value.decode(errors="replace") if type(value) is bytes else value
