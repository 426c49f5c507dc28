"""What a spec or an approved plan asked for, against what was done."""

from etl.drift.check import check_drift, check_plans, forget_spec
from etl.drift.report import DriftReport, Evidence, Finding, UnrequestedWork

__all__ = ["DriftReport", "Evidence", "Finding", "UnrequestedWork", "check_drift", "check_plans", "forget_spec"]
