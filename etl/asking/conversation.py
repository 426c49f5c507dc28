"""One session, as the archive remembers it."""

from typing import Any

import orjson

from etl.engine.reading import connect
from etl.read.clients import readers
from etl.resources import script
from etl.store.paths import PathLike
from etl.store.reading import rows, session_named


def show(session: str, db: PathLike | None = None) -> dict[str, Any]:
    """The session with this id, or the one whose id starts so, with its `steps` and its `usage` by model."""
    with connect(db) as con:
        named = {"session": session_named(con, session)}
        found = rows(con, "from sessions where session_id = $session", named)
        steps = [
            {key: value for key, value in step.items() if value is not None}
            for step in rows(con, script("show/steps"), named)
        ]
        reader = readers()[found[0]["harness"]]
        for step in steps:
            if "input" in step:
                stored, step["input"] = step["input"], orjson.loads(step["input"])
                step.setdefault("text", reader.summary_of(step["kind"], step["input"]) or stored)
        return found[0] | {"steps": steps, "usage": rows(con, script("show/usage"), named)}
