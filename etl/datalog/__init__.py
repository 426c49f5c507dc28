"""Stratified Datalog, compiled to SQL: parse, check, compile, evaluate and explain."""

from pathlib import Path
from typing import Any

from etl.datalog.evaluate import Limits

__all__ = ["Limits", "query"]


def query(
    datalog: str, db: Path | str | None = None, min_confidence: float = 0.0, limits: Limits | None = None
) -> list[dict[str, Any]]:
    """The answers to a goal, sorted, each a dict by variable name. Facts below `min_confidence` are left out."""
    # Runs import this package to evaluate compiled rules, and must not pay for the parser.
    from etl.datalog.goal import ask_store

    return ask_store(db, datalog, min_confidence, limits).dicts()
