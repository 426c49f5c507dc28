"""The proof of a stored fact. A Datalog rule's premises are not stored: it is run again with its head bound."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from etl.datalog.catalog import described
from etl.datalog.check import plan_clause
from etl.datalog.parse import parse_clauses
from etl.datalog.plan import ID_TYPES, Exists, Fold, Scan, Signature, Steps, Variable
from etl.datalog.select import Select, Tables
from etl.datalog.syntax import Source
from etl.declarations import SQL_TYPES
from etl.engine.evidence import Quote, quotes, quotes_of, shown
from etl.engine.graph import Node
from etl.engine.layout import stored_graph
from etl.sql import literal, quoted
from etl.store.reading import Row, rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_DEPTH = 12
MAX_FACTS = 60
MAX_CITED = 30
SHOWN_MATCHES = 5

Item = TypeVar("Item")


@dataclass
class Proof:
    """A claim and what it rests on. `kind` is fact, row (of a relation), aggregate, absence, note, and so on."""

    kind: str
    claim: str
    fact_id: str | None = None
    confidence: float | None = None
    rule: str | None = None
    rule_file: str | None = None
    about: str | None = None
    quotes: list[Quote] = field(default_factory=list)
    premises: list[Proof] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        yield self.claim
        details = [f"fact {self.fact_id}, confidence {self.confidence:g}"] if self.confidence is not None else []
        if self.rule_file:
            details[0] += f", by rule {self.rule} ({self.rule_file})"
        details += self.about.split("\n") if self.about else []
        for quote in self.quotes:
            details += [f"{quote.file}:{quote.line}", f"  {quote.label}: {quote.text}"]
        for detail in details:
            yield f"{'│' if self.premises else ' '} {detail}"
        for premise in self.premises:
            first, rest = ("└─ ", "   ") if premise is self.premises[-1] else ("├─ ", "│  ")
            for index, line in enumerate(premise.lines()):
                yield (rest if index else first) + line


def first_few(items: Sequence[Item], prove: Callable[[Item], Proof | None]) -> list[Proof]:
    """The proofs of the first items, and a note of how many are left."""
    proofs = [proof for item in items[:MAX_CITED] if (proof := prove(item))]
    return proofs + [Proof("note", f"and {len(items) - MAX_CITED:,} more")] * (len(items) > MAX_CITED)


class Prover:
    """Builds one tree, in which a fact is proved once and a passage quoted once.

    `ways` has, by the name of a view, a function that proves one of its rows.
    """

    def __init__(self, con: DuckDBPyConnection, ways: Mapping[str, Callable[[Prover, Row], Proof | None]] = {}) -> None:
        self.con, self.graph, self.ways = con, stored_graph(con), ways
        self.signatures = {name: Signature.of(declared) for name, declared in self.graph.declarations.items()}
        self.views: dict[str, str] = {}
        self.rules = {rule.name: rule for rule in self.graph.rules}
        self.proved: set[int] = set()
        self.quoted: set[Quote] = set()

    def explain(self, id: str, depth: int = 0, hints: Sequence[Any] = ()) -> Proof | None:
        """The proof of the fact with this id, or the call or message that has it; None if nothing does.

        Of a long passage, the part is shown that holds one of the `hints`.
        """
        if re.fullmatch("[0-9a-fA-F]{16}", id):
            tables = {name: self.graph.derivations(name) for name in self.graph.predicates}
            searches = (
                f"select {literal(name)} from {rows_sql} where fact_id = $1::ubigint"
                for name, rows_sql in tables.items()
                if self.graph.maker[name].reads
            )
            if (search := " union all ".join(searches)) and (
                found := self.con.execute(search, [int(id, 16)]).fetchone()
            ):
                return self._fact(found[0], int(id, 16), depth, hints)
        if found_quotes := quotes_of(self.con, id, hints):
            fresh = self._fresh(found_quotes)
            return Proof("row", id, about=None if fresh else "Shown above.", quotes=fresh)
        return None

    def _fresh(self, found: Iterable[Quote]) -> list[Quote]:
        fresh = [quote for quote in found if quote not in self.quoted]
        self.quoted.update(fresh)
        return fresh

    def _fact(self, predicate: str, id: int, depth: int, hints: Sequence[Any]) -> Proof:
        best = "where fact_id = $1::ubigint order by confidence desc, rule limit 1"
        [fact] = rows(self.con, f"from {self.graph.derivations(predicate)} {best}", [id])
        values = [fact[column] for column in self.signatures[predicate].args]
        claim = f"{predicate}({', '.join(map(shown, values))})"
        proof = Proof("fact", claim, f"{id:016x}", fact["confidence"], fact["rule"])
        if id in self.proved:
            proof.about = "Shown above."
        elif depth >= MAX_DEPTH or len(self.proved) >= MAX_FACTS:
            proof.about = f"For the rest: etl why {proof.fact_id}"
        else:
            self.proved.add(id)
            rule = self.rules[fact["rule"]]
            proof.rule_file, proof.about = f"{rule.file}:{rule.line}", " ".join(rule.about.split())
            derive = self._derivation if rule.datalog else self._cited
            proof.premises = derive(predicate, fact, depth, [*hints, *values])
        return proof

    def _cited(self, predicate: str, fact: Row, depth: int, hints: Sequence[Any]) -> list[Proof]:
        """A rule in SQL names its premises. If it does not, they are the calls and messages in its arguments."""
        arguments = self.signatures[predicate].args
        ids = fact["premises"] or [fact[name] for name, kind in arguments.items() if kind in ID_TYPES - {"session"}]
        proofs = first_few([id for id in dict.fromkeys(ids) if id], lambda id: self.explain(id, depth + 1, hints))
        if isinstance(fact.get("reasons"), list):
            proofs.append(Proof("note", f"weighed by: {'; '.join(map(str, fact['reasons']))}"))
        return proofs

    def _derivation(self, predicate: str, fact: Row, depth: int, hints: Sequence[Any]) -> list[Proof]:
        rule = self.rules[fact["rule"]]
        node = self.graph.maker.get(f"{predicate} by {rule.name}") or self.graph.maker[f"{predicate} by recursion"]
        for name in set(node.reads) - self.signatures.keys():
            self.signatures[name], self.views[name] = described(self.con, name, quoted(name))
        clauses = parse_clauses(Source(rule.file, rule.datalog), rule.name, rule.confidence)
        plans = [plan for c in clauses if c.head.name == predicate for plan in plan_clause(c, self.signatures)]
        found = []
        for plan in plans:
            select = Select(self._tables(node, fact), keeps_rows=True).add(plan.steps)
            wanted = zip(plan.head, (fact[column] for column in self.signatures[predicate].args), strict=True)
            for match in self._matches(select, list(wanted), [], 1):
                doubt = -min(rule.confidence, match.get("confidence") or 1)
                is_elsewhere = (match.get("session_id"), match.get("ts")) != (fact["session_id"], fact["ts"])
                found.append(((doubt, is_elsewhere), plan, select, match))
        if not found:
            return [Proof("note", "Its premises are no longer in the store; the next etl run will drop it.")]
        _, plan, select, match = min(found, key=lambda candidate: candidate[0])
        return self._premises(plan.steps, select, match, depth, hints)

    def _tables(self, node: Node, fact: Row) -> Tables:
        def table(scan: Scan) -> str:
            name, conditions = scan.signature.name, ["true"]
            source = self.views.get(name, quoted(name))
            if node.scope == "session":
                conditions.append(f"session_id = {literal(fact['session_id'])}")
            if f"{name} by recursion" in node.makes:
                # A premise is surer than its conclusion, or as sure and older, so no proof runs in a circle.
                sure = literal(fact["confidence"])
                conditions.append(f"(confidence > {sure} or (confidence = {sure} and round < {fact['round']}))")
                source = f"(select * replace (printf('%016x', fact_id) as fact_id) from {self.graph.derivations(name)})"
            return f"(select * from {source} where {' and '.join(conditions)})"

        return table

    def _matches(
        self, select: Select, wanted: Sequence[tuple[Variable, Any]], parameters: list[Any], limit: int
    ) -> list[Row]:
        """The surest matches in which variables have the wanted values: each variable's value and premise's row."""
        for variable, value in wanted:
            select.conditions.append(f"{select.expression(variable)} = {_parameter(variable, value, parameters)}")
        provenance = select.provenance()
        # SQL names ignore case and variables do not, so the columns are numbered.
        values = {f"v{index}": sql for index, sql in enumerate(select.values.values())}
        found = {f"p{index}": p.columns["row"] for index, p in enumerate(select.premises) if "row" in p.columns}
        order = [f"{name} desc" if name == "confidence" else name for name in (*provenance, *values, *found)]
        sql = select.sql({**provenance, **values, **found, "total": "count(*) over ()"})
        matches = rows(
            self.con, f"select * from ({sql}) order by {', '.join(order) or 'total'} limit {limit}", parameters
        )
        return [match | {"values": dict(zip(select.values, map(match.get, values), strict=True))} for match in matches]

    def _premises(self, steps: Steps, select: Select, match: Row, depth: int, hints: Sequence[Any]) -> list[Proof]:
        rows_by_place = {premise.step.at: match.get(f"p{index}") for index, premise in enumerate(select.premises)}
        proofs = []
        for step in sorted(
            (step for step in steps if isinstance(step, Scan | Fold | Exists)), key=lambda step: step.at
        ):
            if isinstance(step, Fold):
                proofs.append(self._aggregate(step, select.tables, match["values"], depth, hints))
            elif isinstance(step, Scan):
                proofs.append(self._row(step, rows_by_place[step.at] or {}, depth, hints))
            elif step.is_negated:
                proofs.append(Proof("absence", step.text))
        return proofs

    def _row(self, scan: Scan, row: Row, depth: int, hints: Sequence[Any]) -> Proof:
        name = scan.signature.name
        if name in self.graph.predicates:
            return self._fact(name, int(row["fact_id"], 16), depth + 1, hints)
        claim = f"{name}({', '.join(f'{column}: {shown(row[column])}' for column in scan.matches)})"
        if name in self.ways and (proof := self.ways[name](self, row)):
            return Proof("row", claim, premises=[proof])
        return Proof("row", claim, quotes=self._fresh(quotes(self.con, scan, row, hints)))

    def _aggregate(
        self, fold: Fold, tables: Tables, values: Mapping[str, Any], depth: int, hints: Sequence[Any]
    ) -> Proof:
        parameters: list[Any] = []
        given = {variable.name: _parameter(variable, values[variable.name], parameters) for variable in fold.given}
        select = Select(tables, given, keeps_rows=True).add(fold.steps)
        result = values[fold.result.name]
        wanted = [(variable, values[variable.name]) for variable in (*fold.given, *fold.keys)]
        picks_one = fold.function in ("min", "max", "first", "last")
        if picks_one and fold.value:
            wanted.append((fold.value, result))
        matches = self._matches(select, wanted, parameters, 1 if picks_one else SHOWN_MATCHES)
        proof = Proof("aggregate", f"{fold.function} = {shown(result)}")
        for number, match in enumerate(matches, 1):
            match["values"] = {**values, **match["values"]}
            premises = self._premises(fold.steps, select, match, depth, hints)
            is_grouped = len(premises) > 1 and len(matches) > 1
            proof.premises += [Proof("note", f"match {number}", premises=premises)] if is_grouped else premises
        if matches and not picks_one and (hidden := matches[0]["total"] - len(matches)):
            proof.premises.append(Proof("note", f"and {hidden:,} more"))
        return proof


def _parameter(variable: Variable, value: Any, parameters: list[Any]) -> str:
    parameters.append(value)
    return f"${len(parameters)}::{SQL_TYPES[variable.type]}"
