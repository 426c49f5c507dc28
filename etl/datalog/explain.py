"""The proof of a stored fact. Premises are not stored: the fact's rule is run again with its head bound."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from etl.datalog.check import plan_clause
from etl.datalog.evidence import Quote, quotes, shown
from etl.datalog.parse import parse_clauses
from etl.datalog.plan import Exists, Fold, Scan, Signature, Steps, Variable
from etl.datalog.select import Select, Tables, literal, quoted
from etl.datalog.syntax import Source
from etl.declarations import SQL_TYPES, builtin_declarations
from etl.store.reading import rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from etl.rulebook.program import Program

MAX_DEPTH = 12
MAX_FACTS = 60
SHOWN_MATCHES = 5

Row = dict[str, Any]


@dataclass
class Proof:
    """A claim and what it rests on. `kind` is fact, row (of a relation), aggregate, absence or note."""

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
        details += [self.about] if self.about else []
        for quote in self.quotes:
            details += [f"{quote.file}:{quote.line}", f"  {quote.label}: {quote.text}"]
        for detail in details:
            yield f"{'│' if self.premises else ' '} {detail}"
        for premise in self.premises:
            first, rest = ("└─ ", "   ") if premise is self.premises[-1] else ("├─ ", "│  ")
            for index, line in enumerate(premise.lines()):
                yield (rest if index else first) + line


def explain(con: DuckDBPyConnection, program: Program, fact_id: str) -> Proof | None:
    """The best derivation of a fact, down to the transcripts, or None when no fact has this id."""
    if not re.fullmatch("[0-9a-fA-F]{16}", fact_id) or not program.predicates:
        return None
    searches = (
        f"select {literal(name)} from derived.{quoted(name)} where fact_id = $1::ubigint" for name in program.predicates
    )
    found = con.execute(" union all ".join(searches), [int(fact_id, 16)]).fetchone()
    if found is None:
        return None
    (fact,) = rows(
        con, f"select * from derived.{quoted(found[0])} where fact_id = $1::ubigint limit 1", [int(fact_id, 16)]
    )
    return _Prover(con, program).fact(found[0], fact, 0)


class _Prover:
    def __init__(self, con: DuckDBPyConnection, program: Program) -> None:
        self.con, self.program = con, program
        declared = builtin_declarations() | program.predicates
        self.signatures = {name: Signature.of(declaration) for name, declaration in declared.items()}
        self.rules = {rule.name: rule for rule in program.rules}
        self.proved: set[int] = set()
        self.quoted: set[Quote] = set()

    def fact(self, predicate: str, fact: Row, depth: int, hints: Sequence[Any] = ()) -> Proof:
        values = [fact[column] for column in self.signatures[predicate].args]
        claim = f"{predicate}({', '.join(map(shown, values))})"
        proof = Proof("fact", claim, f"{fact['fact_id']:016x}", fact["confidence"], fact["rule"])
        if fact["fact_id"] in self.proved:
            proof.about = "Shown above."
        elif depth >= MAX_DEPTH or len(self.proved) >= MAX_FACTS:
            proof.about = f"For the rest: etl why {proof.fact_id}"
        else:
            self.proved.add(fact["fact_id"])
            rule = self.rules[fact["rule"]]
            proof.rule_file, proof.about = f"{rule.file}:{rule.line}", " ".join(rule.about.split())
            proof.premises = self._derivation(predicate, fact, depth, [*hints, *values])
        return proof

    def _derivation(self, predicate: str, fact: Row, depth: int, hints: Sequence[Any]) -> list[Proof]:
        rule, tables = self.rules[fact["rule"]], self._tables(predicate, fact)
        clauses = parse_clauses(Source(rule.file, rule.datalog), rule.name, rule.confidence)
        plans = [plan for c in clauses if c.head.name == predicate for plan in plan_clause(c, self.signatures)]
        found = []
        for plan in plans:
            select = Select(tables, keeps_rows=True).add(plan.steps)
            wanted = zip(plan.head, (fact[column] for column in self.signatures[predicate].args), strict=True)
            for match in self._matches(select, list(wanted), [], 1):
                doubt = -min(rule.confidence, match.get("confidence") or 1)
                is_elsewhere = (match.get("session_id"), match.get("ts")) != (fact["session_id"], fact["ts"])
                found.append(((doubt, is_elsewhere), plan, select, match))
        if not found:
            return [Proof("note", "Its premises are no longer in the store; the next etl run will drop it.")]
        _, plan, select, match = min(found, key=lambda candidate: candidate[0])
        return self._premises(plan.steps, select, match, depth, hints)

    def _tables(self, predicate: str, fact: Row) -> Tables:
        stages = self.program.session_stages + self.program.whole_stages
        cycle = next(stage.results for stage in stages if predicate in stage.results)

        def table(scan: Scan) -> str:
            name, conditions = scan.signature.name, ["true"]
            if predicate in self.program.session_predicates:
                conditions.append(f"session_id = {literal(fact['session_id'])}")
            if name in cycle:
                # A premise is surer than its conclusion, or as sure and older, so no proof runs in a circle.
                sure = literal(fact["confidence"])
                conditions.append(f"(confidence > {sure} or (confidence = {sure} and round < {fact['round']}))")
            schema = "derived." if name in self.program.predicates else ""
            return f"(select * from {schema}{quoted(name)} where {' and '.join(conditions)})"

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
        if name in self.program.predicates:
            return self.fact(name, row, depth + 1, hints)
        claim = f"{name}({', '.join(f'{column}: {shown(row[column])}' for column in scan.matches)})"
        fresh = [quote for quote in quotes(self.con, scan, row, hints) if quote not in self.quoted]
        self.quoted.update(fresh)
        return Proof("row", claim, quotes=fresh)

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
