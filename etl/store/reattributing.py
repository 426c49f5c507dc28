"""Part of the step to format 2: messages get the author that the reader gives them, even if their file is gone."""

import orjson
from duckdb import DuckDBPyConnection

from etl.read.claude_code.authors import classify_again
from etl.read.values import digest, moment_of
from etl.resources import script
from etl.store import bulk


def reattribute(con: DuckDBPyConnection) -> None:
    changed = []
    for row_id, session, thread, ts, author, kind, text, flags in con.execute(script("store/attributed")).fetchall():
        piece = classify_again(author, kind, text, orjson.loads(flags or "{}"))
        if piece and piece != (author, kind, text):
            likeness = digest(session, thread, ts and moment_of(ts.isoformat()), *piece[1:], None)
            changed.append(dict(zip(("author", "kind", "text"), piece, strict=True), row_id=row_id, likeness=likeness))
    if changed:
        with bulk.staged(con, "changed", changed):
            con.execute(script("store/reattribute"))
