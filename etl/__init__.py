"""Coding agents' transcripts as typed, explainable facts in DuckDB.

The public functions load on first use, so that hooks and `etl --help` never pay for DuckDB.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "etl.errors": ("EtlError",),
    "etl.engine.runs": ("run",),
    "etl.engine.reading": ("connect",),
    "etl.checkouts": ("add_repository", "list_repositories", "remove_repository"),
    "etl.overview": ("status",),
    "etl.asking.conversation": ("show",),
    "etl.store.backup": ("backup",),
    "etl.asking.datalog": ("query",),
    "etl.knowledge.notes": ("remember",),
    "etl.knowledge.fixes": ("find_fixes",),
    "etl.knowledge.exporting": ("export_knowledge",),
    "etl.knowledge.importing": ("import_knowledge",),
    "etl.ledger.spending": ("cost",),
    "etl.ledger.entries": ("ledger_entries", "ledger_entry", "ledger_stats"),
    "etl.ledger.digests": ("digest",),
    "etl.ledger.export": ("export_ledger",),
    "etl.ledger.authorship": ("blame",),
    "etl.drift.check": ("check_drift", "check_plans"),
    "etl.context.generate": ("generate_context",),
    "etl.retrieval.entries": ("recall",),
    "etl.retrieval.passages": ("search",),
    "etl.retrieval.verdicts": ("feedback",),
    "etl.report.page": ("write_report",),
    "etl.team.exporting": ("export_facts",),
    "etl.team.merging": ("merge",),
    "etl.team.forgetting": ("forget",),
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'etl' has no attribute {name!r}")
    import_module("etl.memory").reserve_little()
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
