"""Part of the step to format 2: old rows get what the reader gives new ones, even if their file is gone."""

import orjson
from duckdb import DuckDBPyConnection

from etl.read.claude_code import decoding
from etl.read.claude_code.authors import classify_again
from etl.read.values import digest, moment_of
from etl.resources import script
from etl.store import bulk

PAGE = 5000
DECODERS = (
    ("calls", "tool, input", decoding.call),
    ("results", "outcome, output, result", decoding.result),
    ("events", "kind, value", decoding.event),
)


def decode_archive(con: DuckDBPyConnection) -> None:
    for table, columns, decode in DECODERS:
        rows, found = con.execute(f"select rowid, {columns} from archived.{table}"), []
        while page := rows.fetchmany(PAGE):
            found += [{"place": place, "new": new} for place, *stored in page if (new := decode(*stored))]
        if found:
            with bulk.staged(con, "found", found):
                con.execute(f"update archived.{table} as old set decoded = new from found where old.rowid = place")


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
