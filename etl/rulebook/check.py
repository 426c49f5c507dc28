"""Linting rules and running their examples."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from duckdb import DuckDBPyConnection

from etl.datalog import syntax
from etl.datalog.compile import Compiler, plain_name
from etl.datalog.evidence import shown
from etl.datalog.plan import Signature
from etl.declarations import builtin_declarations
from etl.errors import EtlError, did_you_mean
from etl.pipeline import rehearse
from etl.rulebook.compile import Rulebook, read_rulebook
from etl.rulebook.examples import Example, Step
from etl.rulebook.modules import TIERS, WrittenRule
from etl.store.reading import rows

Level = Literal["ok", "warning", "error"]


@dataclass(frozen=True)
class Finding:
    """`subject` is "lint", or an example by its kind and number, such as "fires 2"."""

    place: str
    rule: str
    subject: str
    level: Level
    message: str


@dataclass(frozen=True)
class _Trial:
    rule: WrittenRule
    subject: str
    example: Example
    session: str


def check_rules(folders: Sequence[Path] = ()) -> list[Finding]:
    """What the linter finds, and a finding for each example. Rules that do not compile raise instead."""
    book = read_rulebook(folders)
    findings = [
        Finding(rule.place, rule.table.name, "lint", level, message)
        for rule in book.rules
        for level, message in lint(rule, book)
    ]
    trials: list[_Trial] = []
    for rule in book.rules:
        for subject, written in examples_of(rule):
            try:
                example = Example.of(written)
                _check_names(example, _judged(rule, book))
                trials.append(_Trial(rule, subject, example, f"example-{len(trials)}"))
            except EtlError as error:
                findings.append(Finding(rule.place, rule.table.name, subject, "error", str(error)))
    if trials:
        records = [record for trial in trials for record in trial.example.records(trial.session)]
        with rehearse(records, rules=folders) as con:
            tried = {trial.rule.table.name: trial.rule for trial in trials}
            derived = {name: _derived(con, rule, book) for name, rule in tried.items()}
        findings += [_verdict(trial, derived[trial.rule.table.name][trial.session], book) for trial in trials]
    return findings


def examples_of(rule: WrittenRule) -> Iterator[tuple[str, dict[str, Any]]]:
    for kind, examples in ("fires", rule.table.fires), ("silent", rule.table.silent):
        for number, written in enumerate(examples, 1):
            yield f"{kind} {number}", written


def lint(rule: WrittenRule, book: Rulebook) -> Iterator[tuple[Level, str]]:
    """What is an error in a built-in rule is only advice for a user's."""
    level: Level = "error" if rule.folder else "warning"
    table = rule.table
    compiled = next(found for found in book.program.rules if found.name == table.name)
    if not table.about.strip():
        yield level, 'it has no "about"; say in a sentence why it holds'
    if not table.fires:
        yield level, 'it has no "fires" example; add one, such as fires = [{ bash = "make test" }]'
    if not table.silent:
        yield level, 'it has no "silent" example; add a near miss'
    if compiled.whole_reason:
        yield level, f"it is recomputed over all history on every run, because {compiled.whole_reason}"
    for clause in book.clauses[table.name]:
        uses = Counter(variable.name for variable in syntax.variables((clause.head, *clause.body)))
        for name in (name for name, count in uses.items() if count == 1 and not name.startswith("_")):
            yield (
                "warning",
                f"variable {name} is used only once{did_you_mean(name, uses.keys() - {name}) or '; write _'}",
            )
    if rule.folder:
        lowest, highest = TIERS[rule.folder]
        if not lowest <= table.confidence <= highest:
            yield (
                level,
                f"confidence {table.confidence:g} is outside its tier's {lowest:g} to {highest:g}; move the rule",
            )
        for name in sorted(set(compiled.predicates) - builtin_declarations().keys()):
            yield level, f'"{name}" is not declared; add a [[predicate]] in facts/'


def _judged(rule: WrittenRule, book: Rulebook) -> Signature:
    """Examples speak of the head of the last clause; those before it may only prepare the way."""
    return Signature.of(book.program.predicates[book.clauses[rule.table.name][-1].head.name])


def _check_names(example: Example, signature: Signature) -> None:
    for name in example.expected:
        if name not in signature.args and name != "confidence":
            advice = did_you_mean(name, [*signature.args, *Step.model_fields])
            raise EtlError(f'"{name}" is neither a step key nor an argument of {signature}{advice}')


def _derived(con: DuckDBPyConnection, rule: WrittenRule, book: Rulebook) -> dict[str, list[dict[str, Any]]]:
    """What this very rule derives, by session. The stored facts will not do: they name only their best rule."""
    signature = _judged(rule, book)
    plans = [plan for stratum in book.strata for plan in stratum.plans.get(signature.name, ())]
    ways = [(plan, plain_name) for plan in plans if plan.clause.rule == rule.table.name]
    by_session = defaultdict(list)
    for fact in rows(con, f"select distinct * from ({Compiler().derivations(signature, ways)}) order by all", []):
        by_session[fact["session_id"]].append(fact)
    return by_session


def _verdict(trial: _Trial, facts: list[dict[str, Any]], book: Rulebook) -> Finding:
    rule, expected = trial.rule, trial.example.expected
    signature = _judged(rule, book)
    matching = [fact for fact in facts if all(fact[name] == value for name, value in expected.items())]
    should_fire = trial.subject.startswith("fires")
    if bool(matching) == should_fire:
        return Finding(rule.place, rule.table.name, trial.subject, "ok", "")
    claims = (
        f"{signature.name}({', '.join(shown(fact[name]) for name in signature.args)})" for fact in matching or facts
    )
    derived = ", ".join(list(dict.fromkeys(claims))[:5]) or "nothing"
    values = ", ".join(f"{name} = {shown(value)}" for name, value in expected.items())
    wanted = f"{'a' if should_fire else 'no'} fact{f' with {values}' if values else ''}"
    steps = shown([step.model_dump(exclude_unset=True) for step in trial.example.steps])
    message = f"expected {wanted}, but the rule derives {derived} from {steps}"
    return Finding(rule.place, rule.table.name, trial.subject, "error", message)
