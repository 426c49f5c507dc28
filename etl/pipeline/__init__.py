"""The ways of writing to a store: a run, a change by hand, and a rehearsal in memory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from etl.pipeline.runs import RunSummary, run

if TYPE_CHECKING:
    from etl.pipeline.updates import rehearse, updating

__all__ = ["RunSummary", "rehearse", "run", "updating"]


def __getattr__(name: str) -> Any:
    """A run with nothing new must not import DuckDB."""
    if name in __all__:
        return getattr(import_module("etl.pipeline.updates"), name)
    raise AttributeError(name)
