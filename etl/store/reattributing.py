"""Part of the step to format 2: messages get the author that the reader gives them, even if their file is gone."""

import orjson
from duckdb import DuckDBPyConnection

from etl.read.authors import classify
from etl.read.values import digest, moment_of
from etl.store import bulk

MAY_CHANGE = """
select row_id, session_id, thread, ts, author, kind, text, flags
from archived.messages
where kind in ('prompt', 'queued', 'unqueued', 'injected', 'delegation')
    and regexp_matches(left(text, 300) || coalesce(flags::text, ''), '<|(?i)session|coordinator|peer')
    or author = 'human' and kind in ('prompt', 'queued', 'unqueued') and contains(text, '<pasted_content')
"""
# The queue's copy of a text stays out of sight only while its kind is "unqueued".
UPDATE = """
delete from archived.messages as copy using changed as new
where copy.row_id = new.row_id and copy.kind = 'unqueued' and new.kind <> 'unqueued' and exists (
    from archived.messages as logged
    where logged.session_id = copy.session_id and logged.kind <> 'unqueued' and logged.text = copy.text
);
update archived.messages as old set author = new.author, kind = new.kind, text = new.text, likeness = new.likeness
from changed as new where old.row_id = new.row_id
"""


def reattribute(con: DuckDBPyConnection) -> None:
    changed = []
    for row_id, session, thread, ts, author, kind, text, flags in con.execute(MAY_CHANGE).fetchall():
        # What marked a queued text as the client's was not stored with it.
        envelope = orjson.loads(flags or "{}") | ({"isMeta": True} if author == "harness" else {})
        piece = classify(text, envelope, is_subagent=author == "agent", kind=kind if author == "human" else "prompt")
        if piece and piece != (author, kind, text):
            likeness = digest(session, thread, ts and moment_of(ts.isoformat()), *piece[1:], None)
            changed.append(dict(zip(("author", "kind", "text"), piece, strict=True), row_id=row_id, likeness=likeness))
    if changed:
        with bulk.staged(con, "changed", changed):
            con.execute(UPDATE)
