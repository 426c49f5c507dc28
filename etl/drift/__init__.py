"""What a spec or an approved plan asked for, against what was done.

The public names load on first use, because every run imports this package for its `refresh` step.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl.drift.check import check_drift, check_plans, forget_spec
    from etl.drift.report import DriftReport, Evidence, Finding, UnrequestedWork

__all__ = ["DriftReport", "Evidence", "Finding", "UnrequestedWork", "check_drift", "check_plans", "forget_spec"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("etl.drift.report" if name[0].isupper() else "etl.drift.check"), name)
