"""Finding what is known: ranked knowledge, passages of conversation, and feedback on the ranking.

The functions load on first use, because hooks share this package's ranking but cannot wait for DuckDB.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl.retrieval.entries import recall
    from etl.retrieval.passages import search
    from etl.retrieval.verdicts import feedback

__all__ = ["feedback", "recall", "search"]
_MODULE_OF = {"recall": "entries", "search": "passages", "feedback": "verdicts"}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
