"""The rules that made a store's facts, with what each yields."""

from typing import Any

from duckdb import DuckDBPyConnection

from etl.rulebook.modules import TIERS
from etl.rulebook.program import Program


def list_rules(program: Program, con: DuckDBPyConnection | None) -> list[dict[str, Any]]:
    """A row for each rule, by tier. A fact counts for the rule of its best derivation; without a store, none do."""
    counts: dict[str, int] = {}
    if con is not None and program.predicates:
        facts = " union all ".join(f'select rule from derived."{name}"' for name in program.predicates)
        counts = dict(con.execute(f"select rule, count(*) from ({facts}) group by rule").fetchall())
    return [
        {
            "name": rule.name,
            "tier": rule.tier,
            "confidence": rule.confidence,
            "facts": counts.get(rule.name, 0),
            "predicates": [f"{name}({', '.join(program.predicates[name].columns)})" for name in rule.predicates],
            "scope": "whole" if rule.whole_reason else "session",
            "file": rule.file,
            "line": rule.line,
            "about": rule.about,
        }
        for rule in sorted(program.rules, key=lambda rule: list(TIERS).index(rule.tier))
    ]
