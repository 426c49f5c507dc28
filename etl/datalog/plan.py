"""A checked program: typed steps, in an order in which every variable is bound before it is used."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from etl.datalog.syntax import Clause
from etl.declarations import Declaration

ID_TYPES = frozenset({"session", "action", "message", "task"})
PROVENANCE = {"confidence": "float", "rule": "text", "session_id": "session", "ts": "time"}


@dataclass(frozen=True)
class Signature:
    """What an atom may name: `args` by position or name, `extras` by name only."""

    name: str
    args: dict[str, str]
    extras: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, declared: Declaration) -> Signature:
        return cls(
            declared.name, declared.columns, (PROVENANCE if declared.kind == "predicate" else {}) | declared.details
        )

    @property
    def columns(self) -> dict[str, str]:
        return self.extras | self.args

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.args)})"


@dataclass(frozen=True)
class Variable:
    name: str
    type: str


@dataclass(frozen=True)
class Constant:
    value: str | int | float | bool | datetime
    type: str


@dataclass(frozen=True)
class Applied:
    """SQL with a numbered hole for each argument."""

    sql: str
    args: tuple[Expression, ...]
    type: str


Expression = Variable | Constant | Applied


@dataclass(frozen=True)
class Scan:
    """The rows of a relation. A column binds a new variable, equals an expression, or (None) is null."""

    at: int
    signature: Signature
    matches: dict[str, Expression | None]


@dataclass(frozen=True)
class Bind:
    variable: Variable
    value: Expression


@dataclass(frozen=True)
class Each:
    variable: Variable
    items: Expression


@dataclass(frozen=True)
class Test:
    condition: Expression


@dataclass(frozen=True)
class Exists:
    """Holds when one of the branches has a match, or if negated when none has. Binds nothing."""

    at: int
    branches: tuple[Steps, ...]
    is_negated: bool
    text: str = ""


@dataclass(frozen=True)
class Fold:
    """An aggregate. Its steps read the outer variables `given`, and its matches are grouped by `keys`."""

    at: int
    result: Variable
    function: str
    value: Variable | None
    order: Variable | None
    steps: Steps
    given: tuple[Variable, ...]
    keys: tuple[Variable, ...]
    is_zero_when_empty: bool


Step = Scan | Bind | Each | Test | Exists | Fold
Steps = tuple[Step, ...]


@dataclass(frozen=True)
class Plan:
    """One way to derive a predicate. `head` has a variable for each of its arguments, in order."""

    clause: Clause
    steps: Steps
    head: tuple[Variable, ...]


@dataclass(frozen=True)
class Stratum:
    """Predicates that are derived together: a single one, or several that are mutually recursive."""

    signatures: dict[str, Signature]
    plans: dict[str, list[Plan]]

    def recursive_scans(self, plan: Plan) -> list[Scan]:
        return [step for step in plan.steps if isinstance(step, Scan) and step.signature.name in self.plans]

    @property
    def is_recursive(self) -> bool:
        return any(self.recursive_scans(plan) for plans in self.plans.values() for plan in plans)


def relations_read(steps: Steps) -> set[str]:
    found = set()
    for step in steps:
        match step:
            case Scan():
                found.add(step.signature.name)
            case Exists():
                found.update(*map(relations_read, step.branches))
            case Fold():
                found |= relations_read(step.steps)
    return found
