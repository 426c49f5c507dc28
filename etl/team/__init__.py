"""Bundles of facts between stores, and forgetting. The functions load on first use, since each run imports this."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl.team.exporting import export_facts
    from etl.team.forgetting import forget
    from etl.team.merging import merge

__all__ = ["export_facts", "forget", "merge"]
_HOMES = {"export_facts": "exporting", "forget": "forgetting", "merge": "merging"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'etl.team' has no attribute {name!r}")
    return getattr(import_module(f"etl.team.{_HOMES[name]}"), name)
