"""One session, as the archive remembers it."""

from typing import Any

import orjson

from etl.engine.reading import connect
from etl.errors import EtlError
from etl.store.paths import PathLike
from etl.store.reading import rows

STEPS = """
with messages as (from messages union all by name from teammates.messages where not (is_repeat or is_local)),
actions as (from actions union all by name from teammates.actions where not (is_repeat or is_local))
select seq, ts, thread, 'message' as step, message_id as id, author, kind, text
from messages where session_id = $session
union all by name
select seq, ts, thread, 'action' as step, action_id as id, kind, tool, input, outcome, output,
    coalesce(
        if(kind = 'shell', input ->> '$.command', null), path, input ->> '$.description', input ->> '$.pattern',
        input ->> '$.url', input::text
    ) as text
from actions where session_id = $session
order by seq
"""
USAGE = """
select model, count(*) as responses, sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens,
    sum(cache_write_tokens) as cache_write_tokens, sum(cache_read_tokens) as cache_read_tokens,
    sum(cost_usd) as cost_usd, bool_or(is_client_priced) as is_client_priced
from usage where session_id = $session group by model order by model
"""


def show(session: str, db: PathLike | None = None) -> dict[str, Any]:
    """The session with this id, or the one whose id starts so, with its `steps` and its `usage` by model."""
    with connect(db) as con:
        found = rows(
            con,
            "from sessions where starts_with(session_id, $id) order by session_id <> $id, session_id limit 4",
            {"id": session},
        )
        if not found:
            raise EtlError(
                f"no session \"{session}\"; list them with: etl sql 'select session_id, title from sessions'"
            )
        if len(found) > 1 and found[0]["session_id"] != session:
            raise EtlError(f'"{session}" starts several sessions: {", ".join(row["session_id"] for row in found)}')
        named = {"session": found[0]["session_id"]}
        steps = [{key: value for key, value in step.items() if value is not None} for step in rows(con, STEPS, named)]
        for step in steps:
            if "input" in step:
                step["input"] = orjson.loads(step["input"])
        return found[0] | {"steps": steps, "usage": rows(con, USAGE, named)}
