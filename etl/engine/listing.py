"""The rules that made a store's facts, with what each yields."""

from typing import Any

from duckdb import DuckDBPyConnection

from etl.engine.graph import Graph
from etl.engine.modules import TIERS


def list_rules(graph: Graph, con: DuckDBPyConnection | None) -> list[dict[str, Any]]:
    """A row for each rule, by tier. A fact counts for the rule of its best derivation; without a store, none do."""
    counts = dict(con.execute("select rule, count(*) from local_facts group by rule").fetchall()) if con else {}
    return [
        {
            "name": rule.name,
            "tier": rule.tier,
            "confidence": rule.confidence,
            "facts": counts.get(rule.name, 0),
            "predicates": [f"{name}({', '.join(graph.declarations[name].columns)})" for name in rule.predicates],
            "scope": rule.scope,
            "file": rule.file,
            "line": rule.line,
            "about": rule.about,
        }
        for rule in sorted(graph.rules, key=lambda rule: list(TIERS).index(rule.tier))
    ]
