"""Answering someone's Datalog query."""

from pathlib import Path
from typing import Any

from etl import memory
from etl.datalog import Limits
from etl.datalog.goal import Answer, solve
from etl.engine.layout import stored_graph
from etl.engine.reading import connect
from etl.store.paths import PathLike

MEMORY, SPILL = memory.share(0.4, 2000 * memory.MB), "2GB"
MOST_THREADS = 8  # Each needs its share of the memory.


def query(
    datalog: str, db: Path | str | None = None, min_confidence: float = 0.0, limits: Limits | None = None
) -> list[dict[str, Any]]:
    """The answers to a goal, sorted, each a dict by variable name. Facts below `min_confidence` are left out."""
    return ask_store(db, datalog, min_confidence, limits).dicts()


def ask_store(db: PathLike | None, datalog: str, min_confidence: float, limits: Limits | None) -> Answer:
    """Memory and disk are capped, or DuckDB would give most of both to a query that makes a cross product."""
    with connect(db) as con:
        con.execute(f"set memory_limit = '{MEMORY}'; set max_temp_directory_size = '{SPILL}'")
        con.execute(f"set threads = least({MOST_THREADS}, current_setting('threads'))")
        return solve(con, datalog, min_confidence, limits, declarations=stored_graph(con).declarations)
