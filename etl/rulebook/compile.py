"""Rule modules to a Program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from etl.datalog.builtins import ATOM_NAMES
from etl.datalog.check import check
from etl.datalog.compile import Compiler
from etl.datalog.parse import parse_clauses
from etl.datalog.plan import PROVENANCE, Signature, Stratum, relations_read
from etl.datalog.syntax import Clause, DatalogError
from etl.declarations import FACT_COLUMNS, NAME, Declaration, builtin_declarations
from etl.errors import EtlError
from etl.resources import data_folder
from etl.rulebook.locality import why_not_local
from etl.rulebook.modules import Module, WrittenRule, read_modules
from etl.rulebook.program import Program, Rule

_STORE_VIEWS = ("facts", "local_facts", "ingest_issues", "changed_projects", "message_places", "action_places")


@dataclass(frozen=True)
class Rulebook:
    """The rules as written and as checked, beside the program that they make."""

    rules: list[WrittenRule]
    clauses: dict[str, list[Clause]]
    strata: list[Stratum]
    program: Program


def compile_rules(folders: Sequence[Path] = ()) -> Program:
    """The built-in rules and those in the folders, ready to run."""
    return read_rulebook(folders).program


def read_rulebook(folders: Sequence[Path] = ()) -> Rulebook:
    return rulebook_of(read_modules(folders), builtin_declarations())


def rulebook_of(modules: Sequence[Module], builtin: Mapping[str, Declaration]) -> Rulebook:
    written = [rule for module in modules for rule in module.rules]
    taken = taken_names()
    declared = _declarations(modules, builtin, taken)
    clauses = _parsed(written, declared, taken)
    known = {name: Signature.of(declaration) for name, declaration in declared.items()}
    strata = check((clause for own in clauses.values() for clause in own), known, PROVENANCE)
    predicates = {name: declaration for name, declaration in declared.items() if declaration.kind == "predicate"}
    derived = {name: signature for stratum in strata for name, signature in stratum.signatures.items()}
    for rule in written:
        for head in (clause.head for clause in clauses[rule.table.name]):
            if not derived[head.name].args:
                raise rule.source.error(head.at, "a stored predicate needs an argument; add one")
            inferred = Declaration(head.name, rule.table.about, derived[head.name].args, "predicate")
            predicates.setdefault(head.name, inferred)
    unused = [Stratum({name: known[name]}, {name: []}) for name in predicates if name not in derived]
    return Rulebook(written, clauses, strata, _program(written, clauses, unused + strata, predicates))


def taken_names() -> dict[str, str]:
    views = [path.stem for path in data_folder("queries").rglob("*.sql") if path.parent.name != "questions"]
    return dict.fromkeys(ATOM_NAMES, "a built-in") | dict.fromkeys([*views, *_STORE_VIEWS], "a view of the store")


def _declarations(
    modules: Sequence[Module], builtin: Mapping[str, Declaration], taken: Mapping[str, str]
) -> dict[str, Declaration]:
    declared = dict(builtin)
    for module in modules:
        for predicate in module.predicates:
            if owner := taken.get(predicate.name) or ("declared" if predicate.name in declared else None):
                raise EtlError(
                    f'{module.file}: "{predicate.name}" is already {owner}; rename or drop this [[predicate]]'
                )
            declared[predicate.name] = predicate
    return declared


def _parsed(
    written: Sequence[WrittenRule], declared: Mapping[str, Declaration], taken: Mapping[str, str]
) -> dict[str, list[Clause]]:
    relations = {name: "a relation of the archive" for name, found in declared.items() if found.kind == "relation"}
    clauses, faults = {}, []
    for rule in written:
        try:
            clauses[rule.table.name] = parse_clauses(rule.source, rule.table.name, rule.table.confidence)
        except DatalogError as error:
            faults.append(str(error))
    for clause in (clause for own in clauses.values() for clause in own):
        head = clause.head
        if owner := relations.get(head.name) or taken.get(head.name):
            faults.append(clause.source.describe(head.at, f'"{head.name}" is {owner}; give the head another name'))
        for at, name in ((head.at, head.name), *((named.at, named.name) for named in head.named)):
            if not NAME.match(name):
                faults.append(clause.source.describe(at, f'write stored names in lower case: "{name.lower()}"'))
        for named in (named for named in head.named if named.name in FACT_COLUMNS):
            faults.append(clause.source.describe(named.at, f'every fact has a "{named.name}"; choose another name'))
    if faults:
        raise DatalogError("\n".join(faults))
    return clauses


def _program(
    written: Sequence[WrittenRule],
    clauses: Mapping[str, list[Clause]],
    strata: Sequence[Stratum],
    predicates: dict[str, Declaration],
) -> Program:
    session_stages, whole_stages = [], []
    whole: set[str] = set()
    inputs: set[str] = set()
    reasons: dict[str, str] = {}
    for stratum in strata:
        plans = [(plan, stratum.signatures[name]) for name, own in stratum.plans.items() for plan in own]
        faults = {}
        for plan, signature in plans:
            if read := sorted(relations_read(plan.steps) & whole):
                faults[plan.clause.rule] = f'it reads "{read[0]}", which is recomputed whole'
            elif reason := why_not_local(plan, signature):
                faults[plan.clause.rule] = reason
        if not faults:
            session_stages.append(Compiler().stage(stratum))
            continue
        whole_stages.append(Compiler().stage(stratum))
        whole.update(stratum.plans)
        for plan, _ in plans:
            inputs |= relations_read(plan.steps)
            reasons.setdefault(plan.clause.rule, f'it is derived together with rule "{next(iter(faults))}"')
        reasons |= faults
    rules = [
        Rule(
            **rule.table.model_dump(exclude={"fires", "silent"}),
            tier=rule.tier,
            file=rule.file,
            line=rule.line,
            is_builtin=rule.folder is not None,
            predicates=list(dict.fromkeys(clause.head.name for clause in clauses[rule.table.name])),
            whole_reason=reasons.get(rule.table.name, ""),
        )
        for rule in written
    ]
    return Program(predicates, rules, session_stages, whole_stages, sorted(inputs - whole))
