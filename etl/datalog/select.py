"""The steps of one body as one SQL select."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from etl.datalog import plan
from etl.datalog.builtins import AGGREGATES
from etl.datalog.plan import PROVENANCE, Expression, Scan, Steps
from etl.datalog.syntax import DatalogError
from etl.declarations import SQL_TYPES
from etl.sql import literal, quoted

MAX_EXPRESSION = 500_000

Tables = Callable[[Scan], str]


@dataclass
class Premise:
    """An atom or aggregate that a match rests on, with SQL for any confidence, session_id, ts and row."""

    step: Scan | plan.Fold
    columns: dict[str, str]


@dataclass
class Select:
    """A select under construction. `values` has the SQL of each variable, and `outer` that of enclosing selects."""

    tables: Tables
    outer: Mapping[str, str] = field(default_factory=dict)
    aliases: Iterator[int] = field(default_factory=count)
    keeps_rows: bool = False
    values: dict[str, str] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    premises: list[Premise] = field(default_factory=list)

    def add(self, steps: Steps) -> Select:
        for step in steps:
            match step:
                case Scan():
                    self._scan(step)
                case plan.Bind():
                    self.values[step.variable.name] = value = self.expression(step.value)
                    if isinstance(step.value, plan.Applied):
                        self.conditions.append(f"{value} is not null")
                case plan.Each():
                    self._each(step)
                case plan.Test():
                    self.conditions.append(self.expression(step.condition))
                case plan.Exists():
                    self._exists(step)
                case plan.Fold():
                    self._fold(step)
        return self

    def sql(self, columns: Mapping[str, str]) -> str:
        text = "select " + (", ".join(f"{value} as {quoted(name)}" for name, value in columns.items()) or "true")
        if self.sources:
            text += "\nfrom " + "\n".join(self.sources)
        if self.conditions:
            text += "\nwhere " + "\nand ".join(self.conditions)
        return text

    def expression(self, expression: Expression) -> str:
        match expression:
            case plan.Variable():
                return self.values.get(expression.name) or self.outer[expression.name]
            case plan.Constant():
                return literal(expression.value)
        text = expression.sql.format(*map(self.expression, expression.args))
        if len(text) > MAX_EXPRESSION:
            raise DatalogError("an expression is too large once its variables are filled in; split the clause in two")
        return text

    def provenance(self) -> dict[str, str]:
        """The weakest confidence of the premises, and the first session and time that they offer."""
        premises = sorted(self.premises, key=lambda premise: premise.step.at)
        found = {}
        for column, function in ("confidence", "least"), ("session_id", "coalesce"), ("ts", "coalesce"):
            if parts := [premise.columns[column] for premise in premises if column in premise.columns]:
                found[column] = f"{function}({', '.join(parts)})" if len(parts) > 1 else parts[0]
        return found

    def _inner(self, steps: Steps, outer: Mapping[str, str]) -> Select:
        return Select(self.tables, outer, self.aliases).add(steps)

    def _join(self, source: str) -> str:
        alias = f"t{next(self.aliases)}"
        self.sources.append(f"{'cross join ' if self.sources else ''}{source} as {alias}")
        return alias

    def _match(self, column: str, value: Expression) -> None:
        if isinstance(value, plan.Variable) and value.name not in self.values and value.name not in self.outer:
            self.values[value.name] = column
            self.conditions.append(f"{column} is not null")
        else:
            self.conditions.append(f"{column} = {self.expression(value)}")

    def _scan(self, scan: Scan) -> None:
        alias = self._join(self.tables(scan))
        for column, value in scan.matches.items():
            if value is None:
                self.conditions.append(f"{alias}.{quoted(column)} is null")
            else:
                self._match(f"{alias}.{quoted(column)}", value)
        types = scan.signature.columns
        columns = {name: f"{alias}.{name}" for name in PROVENANCE if types.get(name) == PROVENANCE[name]}
        self.premises.append(Premise(scan, columns | ({"row": alias} if self.keeps_rows else {})))

    def _each(self, step: plan.Each) -> None:
        # Unnesting in the select list of a subquery is far cheaper than a lateral join, which groups by the list.
        self.values[step.variable.name] = f"unnest(list_distinct({self.expression(step.items)}))"
        holders = [self.values, *(premise.columns for premise in self.premises)]
        carried = [(holder, key) for holder in holders for key in holder]
        inner = self.sql({f"c{index}": holder[key] for index, (holder, key) in enumerate(carried)})
        self.sources, self.conditions = [], []
        alias = self._join(f"({inner})")
        for index, (holder, key) in enumerate(carried):
            holder[key] = f"{alias}.c{index}"

    def _exists(self, step: plan.Exists) -> None:
        tests = []
        for steps in step.branches:
            inner = self._inner(steps, {**self.outer, **self.values})
            if inner.sources:
                tests.append(f"{'not ' * step.is_negated}exists ({inner.sql({})})")
            else:
                tests.append(f"({' and '.join(inner.conditions) or 'true'}){' is not true' * step.is_negated}")
        self.conditions += tests if step.is_negated else [f"({' or '.join(tests)})"]

    def _fold(self, fold: plan.Fold) -> None:
        inner = self._inner(fold.steps, {variable.name: self.expression(variable) for variable in fold.given})
        keys = {f"k{index}": key for index, key in enumerate(fold.keys)}
        provenance = inner.provenance()
        parts = {**keys, "value": fold.value, "rank": fold.order or fold.value}
        matches = inner.sql({name: inner.expression(part) for name, part in parts.items() if part} | provenance)
        weakest = [f"min({column}) as {column}" for column in provenance]
        if fold.function == "list":
            columns = ", ".join([*keys, "value", "min(rank) as rank", *weakest])
            matches = f"select {columns} from ({matches}) group by all"
        result = f"{AGGREGATES[fold.function] if fold.value else 'count(*)'}::{SQL_TYPES[fold.result.type]}"
        grouped = f"(select {', '.join([*keys, f'{result} as result', *weakest])} from ({matches}) group by all)"
        if fold.is_zero_when_empty and keys:
            if not self.sources:
                self._join("(select true)")
            alias = f"t{next(self.aliases)}"
            equal = " and ".join(f"{alias}.{name} = {self.expression(key)}" for name, key in keys.items())
            self.sources.append(f"left join {grouped} as {alias} on {equal}")
        else:
            alias = self._join(f"lateral {grouped}" if fold.given and self.sources else grouped)
            for name, key in keys.items():
                self._match(f"{alias}.{name}", key)
        self._match(f"coalesce({alias}.result, 0)" if fold.is_zero_when_empty else f"{alias}.result", fold.result)
        self.premises.append(Premise(fold, {column: f"{alias}.{column}" for column in provenance}))
