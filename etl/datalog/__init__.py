"""Stratified Datalog, compiled to SQL: parse, check, compile and evaluate."""

from etl.datalog.evaluate import Limits

__all__ = ["Limits"]
