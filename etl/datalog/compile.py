"""Strata to SQL statements.

Recursion is semi-naive. Each predicate has a working table that only grows: a round joins the rows of the round before
with all earlier ones, and adds what is new, or surer than it was. A recursive CTE would not do, since it joins only
the last round with itself.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from etl.datalog.evaluate import MAX_VALUE_LENGTH, Stage
from etl.datalog.plan import ID_TYPES, Applied, Bind, Each, Fold, Plan, Scan, Signature, Stratum, Variable
from etl.datalog.select import Select, Tables
from etl.declarations import SQL_TYPES
from etl.sql import literal, quoted

MOMENTS = (
    "(select action_id as id, session_id, ts from actions union all select message_id, session_id, ts from messages)"
)
_BEST = "min({'doubt': -confidence, 'rule': rule, 'session_id': session_id, 'ts': ts})"
_FROM_BEST = "-_best.doubt as confidence, _best.rule as rule, _best.session_id as session_id, _best.ts as ts"


def plain_name(scan: Scan) -> str:
    return quoted(scan.signature.name)


def fact_id(signature: Signature) -> str:
    identity = ", ".join([literal(signature.name), *map(quoted, signature.args)])
    return f"md5_number_lower(json_array({identity})::varchar)"


@dataclass(frozen=True)
class Compiler:
    """With `is_tracing`, facts carry id, confidence, rule, session, time and round beside their arguments."""

    tables: Tables = plain_name
    is_tracing: bool = True
    prefix: str = "_datalog"

    def stage(self, stratum: Stratum) -> Stage:
        if not self.is_tracing and (closure := self._closure(stratum)):
            return closure
        if stratum.is_recursive:
            return self._recursive(stratum)
        ((name, signature),) = stratum.signatures.items()
        best = self._best(signature, [(plan, self.tables) for plan in stratum.plans[name]])
        return Stage({name: self._identified(signature, best, "0")})

    def derivations(self, signature: Signature, ways: Iterable[tuple[Plan, Tables]], is_round: bool = False) -> str:
        """A row for each match of each plan."""
        selects = [(plan, Select(tables).add(plan.steps)) for plan, tables in ways]
        is_undated = self.is_tracing and any(_moment(plan, select) for plan, select in selects)
        parts = []
        for plan, select in selects:
            columns = {}
            for (name, kind), value in zip(signature.args.items(), plan.head, strict=True):
                sql = select.expression(value)
                columns[name] = f"{_guarded(sql, value, plan) if is_round else sql}::{SQL_TYPES[kind]}"
            if self.is_tracing:
                columns |= _provenance(plan, select)
            if is_undated:
                columns["_moment"] = _moment(plan, select) or "null::varchar"
            parts.append(select.sql(columns or {"_holds": "true"}))
        union = "\nunion all\n".join(parts) or self._nothing(signature)
        if not is_undated:
            return union
        dated = "select d.* exclude (_moment)"
        dated += " replace (coalesce(d.session_id, m.session_id) as session_id, coalesce(d.ts, m.ts) as ts)"
        return f"{dated} from ({union}) as d left join {MOMENTS} as m on m.id = d._moment"

    def _nothing(self, signature: Signature) -> str:
        types = signature.columns if self.is_tracing else signature.args
        columns = [f"null::{SQL_TYPES[kind]} as {quoted(name)}" for name, kind in types.items()]
        return f"select {', '.join(columns) or 'true as _holds'} where false"

    def _best(self, signature: Signature, ways: Iterable[tuple[Plan, Tables]], is_round: bool = False) -> str:
        """A row for each fact: its surest derivation, and of those the first by rule, session and time."""
        derivations = self.derivations(signature, ways, is_round)
        if not self.is_tracing:
            return f"select distinct * from ({derivations})"
        args = _listed(signature)
        grouped = f"select {args}{_BEST} as _best from ({derivations}) group by all"
        return f"select {args}{_FROM_BEST} from ({grouped}){'' if args else ' where _best is not null'}"

    def _identified(self, signature: Signature, facts: str, round_number: str) -> str:
        if not self.is_tracing:
            return facts
        provenance = f"confidence, rule, session_id, ts, {round_number}::integer as round"
        return f"select {_listed(signature)}{fact_id(signature)} as fact_id, {provenance} from ({facts})"

    def _closure(self, stratum: Stratum) -> Stage | None:
        """One recursive CTE for a plain transitive closure, else None.

        Rounds would find each pair once for every node between its ends. Walking the edges finds it once.
        """
        (name, signature), *others = stratum.signatures.items()
        steps = [plan for plan in stratum.plans[name] if stratum.recursive_scans(plan)]
        if others or not steps or not all(_is_transitivity(plan, signature) for plan in steps):
            return None
        edges = self._best(signature, [(plan, self.tables) for plan in stratum.plans[name] if plan not in steps])
        start, end = map(quoted, signature.args)
        walk = f"select _walk.{start}, _edge.{end} from _walk join _edge on _edge.{start} = _walk.{end}"
        tables = f"_edge as materialized ({edges}), _walk as (select {start}, {end} from _edge union {walk})"
        return Stage({name: f"select * from (with recursive {tables} select * from _walk)"})

    def _recursive(self, stratum: Stratum) -> Stage:
        work = {name: f"{self.prefix}_work_{index}" for index, name in enumerate(stratum.plans)}
        results, seeds, rounds = {}, [], []
        for name, signature in stratum.signatures.items():
            plans, table = stratum.plans[name], work[name]
            first = self._best(signature, [(plan, self.tables) for plan in plans if not stratum.recursive_scans(plan)])
            seeds.append(f"create or replace temp table {table} as select *, 0 as _round from ({first})")
            ways = [
                (plan, self._round_tables(work, scans, index))
                for plan in plans
                for scans in [stratum.recursive_scans(plan)]
                for index in range(len(scans))
            ]
            known = [f"old.{column} = fresh.{column}" for column in map(quoted, signature.args)]
            known += ["old.confidence >= fresh.confidence"] if self.is_tracing else []
            fresh = self._best(signature, ways, is_round=True)
            rounds.append(
                f"insert into {table} by name select fresh.*, $round as _round from ({fresh}) as fresh"
                f" anti join {table} as old on {' and '.join(known) or 'true'}"
            )
            results[name] = f"select * exclude (_round) from {table}"
            if self.is_tracing:
                fact = ", ".join(map(quoted, signature.args)) or "true"
                latest = f"select * from {table} qualify _round = max(_round) over (partition by {fact})"
                results[name] = self._identified(signature, latest, "_round")
        invents = any(
            _computed(plan) for plans in stratum.plans.values() for plan in plans if stratum.recursive_scans(plan)
        )
        return Stage(results, seeds, rounds, list(work.values()), invents)

    def _round_tables(self, work: dict[str, str], scans: list[Scan], newest: int) -> Tables:
        """One scan reads the last round; those before it read older rows only, so that no match is made twice."""

        def table(scan: Scan) -> str:
            if scan.signature.name not in work:
                return self.tables(scan)
            index = next(index for index, other in enumerate(scans) if other is scan)
            sign = "<" if index < newest else "=" if index == newest else "<="
            return f"(select * from {work[scan.signature.name]} where _round {sign} $round - 1)"

        return table


def _is_transitivity(plan: Plan, signature: Signature) -> bool:
    """Whether the plan is `p(A, C) :- p(A, B), p(B, C).` and nothing more."""
    scans = [step for step in plan.steps if isinstance(step, Scan) and step.signature.name == signature.name]
    if not len(plan.steps) == len(scans) == len(plan.head) == 2:
        return False
    start, end = plan.head
    links = [tuple(map(scan.matches.get, signature.args)) for scan in scans]
    return any(
        (a, c) == (start, end) and b == middle and isinstance(b, Variable) and len({start, b, end}) == 3
        for (a, b), (middle, c) in (links, links[::-1])
    )


def _listed(signature: Signature) -> str:
    return "".join(f"{quoted(name)}, " for name in signature.args)


def _provenance(plan: Plan, select: Select) -> dict[str, str]:
    found = select.provenance()
    confidence = literal(float(plan.clause.confidence))
    return {
        "confidence": f"least({confidence}, {found['confidence']})" if "confidence" in found else confidence,
        "rule": literal(plan.clause.rule),
        "session_id": found.get("session_id", "null::varchar"),
        "ts": found.get("ts", "null::timestamp"),
    }


def _moment(plan: Plan, select: Select) -> str | None:
    """When the premises lack a time or a session: the id of an action or message from which the fact can take it."""
    if {"ts", "session_id"} <= select.provenance().keys():
        return None
    matched = [value for step in plan.steps if isinstance(step, Scan) for value in step.matches.values()]
    for value in (*plan.head, *matched):
        if isinstance(value, Variable) and value.type in ID_TYPES - {"session"}:
            return select.expression(value)
    return None


def _computed(plan: Plan) -> set[str]:
    """The variables that may hold a value which is in no relation, so that recursion might never end."""
    made: set[str] = set()
    for step in plan.steps:
        match step:
            case Bind(value=Applied()) | Each():
                made.add(step.variable.name)
            case Bind(value=Variable(name=name)) if name in made:
                made.add(step.variable.name)
            case Fold():
                made.update(variable.name for variable in (step.result, *step.keys))
    return made & {variable.name for variable in plan.head}


def _guarded(sql: str, value: Variable, plan: Plan) -> str:
    """Text that a recursion doubles would fill the memory long before any limit on rounds is reached."""
    if value.type not in ("text", "texts") or value.name not in _computed(plan):
        return sql
    message = literal(f"a value grew past the limit of {MAX_VALUE_LENGTH:,} bytes; bound the recursion")
    return f"(case when strlen({sql}::varchar) > {MAX_VALUE_LENGTH} then error({message}) else {sql} end)"
