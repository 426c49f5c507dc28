"""What each piece of work cost and produced. The functions load on first use, so that the git hook stays quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl.ledger.authorship import blame
    from etl.ledger.entries import ledger_entries, ledger_entry, ledger_stats, orphan_commits
    from etl.ledger.export import export_ledger
    from etl.ledger.spending import cost, warnings

__all__ = [
    "blame",
    "cost",
    "export_ledger",
    "ledger_entries",
    "ledger_entry",
    "ledger_stats",
    "orphan_commits",
    "warnings",
]
_HOMES = {"blame": "authorship", "cost": "spending", "warnings": "spending", "export_ledger": "export"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'etl.ledger' has no attribute {name!r}")
    return getattr(import_module(f"etl.ledger.{_HOMES.get(name, 'entries')}"), name)
