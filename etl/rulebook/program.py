"""All rules, compiled. Plain data, so that a run loads it from the store without the parser or pydantic."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from etl.datalog.evaluate import Limits, Stage, evaluate, guarded
from etl.declarations import Declaration
from etl.errors import EtlError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LIMITS = Limits(seconds=900, facts=200_000_000)


class RuleError(EtlError):
    """A failure while rules ran. One of the users' rules in `suspects` caused it."""

    def __init__(self, message: str, suspects: Collection[str] = ()) -> None:
        super().__init__(message)
        self.suspects = suspects


@dataclass(frozen=True)
class Rule:
    """`predicates` are the heads of its clauses. `whole_reason` says why it is recomputed whole, or is empty."""

    name: str
    about: str
    confidence: float
    tier: str
    datalog: str
    file: str
    line: int
    is_builtin: bool
    predicates: list[str]
    whole_reason: str


@dataclass(frozen=True)
class Program:
    predicates: dict[str, Declaration]
    rules: list[Rule]
    session_stages: list[Stage]
    whole_stages: list[Stage]
    whole_inputs: list[str]

    @property
    def session_predicates(self) -> list[str]:
        return [name for stage in self.session_stages for name in stage.results]

    @property
    def whole_predicates(self) -> list[str]:
        return [name for stage in self.whole_stages for name in stage.results]

    def run_session(self, con: DuckDBPyConnection) -> None:
        """Make a table for each session-local predicate, from relations that hold a batch of whole sessions."""
        for stage in self.session_stages:
            self._run(con, stage, 'create or replace table "{}" as {}'.format)

    def run_whole(self, con: DuckDBPyConnection) -> None:
        """Replace the facts of every other predicate in the store."""
        for stage in self.whole_stages:
            for name in stage.results:
                con.execute(f'delete from derived."{name}"')
            self._run(con, stage, 'insert into derived."{}" by name {}'.format)

    def _run(self, con: DuckDBPyConnection, stage: Stage, keep: Callable[[str, str], str]) -> None:
        rules = [f'"{rule.name}" ({rule.file})' for rule in self.rules if stage.results.keys() & rule.predicates]
        try:
            with guarded(con, f"rule {' or '.join(rules)}", LIMITS.seconds):
                evaluate(con, stage, keep, LIMITS)
        except EtlError as error:
            # A built-in rule can fail on the facts that a user's adds to a built-in predicate.
            builtin = {name for rule in self.rules if rule.is_builtin for name in rule.predicates}
            raise RuleError(str(error), self.users_rules(stage.results) or self.users_rules(builtin)) from error

    def users_rules(self, predicates: Collection[str]) -> list[str]:
        """The names of the users' rules that derive any of these."""
        return [rule.name for rule in self.rules if not rule.is_builtin and set(rule.predicates) & set(predicates)]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Program:
        data = json.loads(text)
        return cls(
            predicates={name: Declaration(**fields) for name, fields in data["predicates"].items()},
            rules=[Rule(**fields) for fields in data["rules"]],
            session_stages=[Stage(**fields) for fields in data["session_stages"]],
            whole_stages=[Stage(**fields) for fields in data["whole_stages"]],
            whole_inputs=data["whole_inputs"],
        )
