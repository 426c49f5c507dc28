"""Feedback: a verdict on an entry, which lasts and moves its rank."""

from pathlib import Path

from pydantic import BaseModel

from etl.engine.reading import connect
from etl.engine.updates import updating
from etl.errors import EtlError
from etl.knowledge.entries import find_entry
from etl.periods import now
from etl.retrieval.weights import feedback_factor
from etl.store.reading import rows

VERDICTS = ("helpful", "harmful")


class Feedback(BaseModel):
    """All verdicts on an entry so far, and the factor that they put on its score."""

    key: str
    helpful: int
    harmful: int
    factor: float


def feedback(key: str, verdict: str, *, db: Path | str | None = None) -> Feedback:
    """Record that an entry was "helpful" (its score times 1.1) or "harmful" (times 0.5)."""
    if verdict not in VERDICTS:
        raise EtlError(f'A verdict is "helpful" or "harmful", not "{verdict}".')
    # A mistyped key should neither make a store nor wait for a run's lock.
    with connect(db) as con:
        entry = find_entry(con, key)
    with updating(db) as change:
        change.con.execute(
            "insert into added.feedback (key, project, verdict, ts) values (?, ?, ?, ?)",
            [entry.key, entry.project, verdict, now()],
        )
        change.touch(entry.project)
        (counts,) = rows(change.con, "select helpful, harmful from knowledge_feedback where key = ?", [entry.key])
    return Feedback(key=entry.key, **counts, factor=round(feedback_factor(**counts), 6))
