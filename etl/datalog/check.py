"""Clauses to strata of plans: recursion is found, signatures are inferred, and all faults are reported at once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from etl.datalog import syntax
from etl.datalog.order import MAX_BRANCHES, Orderer, arguments, branches_of
from etl.datalog.plan import Bind, Plan, Signature, Stratum, Variable
from etl.datalog.syntax import Body, Call, Clause, DatalogError, Source, Term, Var
from etl.datalog.terms import common_type
from etl.declarations import FACT_COLUMNS

MAX_FAULTS = 20
GOAL = "?-"


def check(
    clauses: Iterable[Clause], known: Mapping[str, Signature], extras: Mapping[str, str] | None = None
) -> list[Stratum]:
    """Strata in the order of evaluation. A head that is not `known` has its signature inferred, with `extras`."""
    by_head: dict[str, list[Clause]] = defaultdict(list)
    for clause in clauses:
        by_head[clause.head.name].append(clause)
    signatures, faults, strata = dict(known), list[DatalogError](), []
    reads = {name: {atom.name for one in own for atom, _ in syntax.atoms(one.body)} for name, own in by_head.items()}
    for members in components(reads):
        own = [clause for name in members for clause in by_head[name]]
        unknown = by_head.keys() - signatures.keys() - set(members)
        # A predicate that failed has no signature, and what reads it would only repeat the fault.
        if any(atom.name in unknown for clause in own for atom, _ in syntax.atoms(clause.body)):
            continue
        try:
            _refuse_unstratified(own, members, extras or {})
            _infer(own, signatures, extras or {})
        except DatalogError as error:
            faults.append(error)
            continue
        plans: dict[str, list[Plan]] = {name: [] for name in members}
        for clause in own:
            try:
                plans[clause.head.name] += plan_clause(clause, signatures)
            except DatalogError as error:
                faults.append(error)
        strata.append(Stratum({name: signatures[name] for name in members}, plans))
    if faults:
        raise DatalogError("\n".join(map(str, faults[:MAX_FAULTS])), faults=faults)
    return strata


def goal_clause(body: Body, source: Source) -> Clause:
    """The goal as a clause whose head lists its variables, in order of appearance."""
    visible = syntax.names(body, nested=False)
    for choice in body:
        if isinstance(choice, syntax.Choice):
            in_all = set.intersection(*(syntax.names(branch, nested=False) for branch in choice.branches))
            around = syntax.names((other for other in body if other is not choice), nested=False)
            visible -= syntax.names([choice]) - in_all - around
    first = {use.name: use for use in reversed(list(syntax.variables(body))) if use.name in visible}
    shown = sorted((use for use in first.values() if not use.name.startswith("_")), key=lambda use: use.at)
    return Clause(Call(0, GOAL, tuple(shown)), body, source)


def plan_clause(clause: Clause, signatures: Mapping[str, Signature]) -> list[Plan]:
    """A plan for each branch of a clause. With no signature for the head, its terms keep their own types."""
    orderer = Orderer(clause.source, signatures)
    signature = signatures.get(clause.head.name)
    terms = _head_terms(clause, signature)
    plans = []
    for steps, bound in orderer.alternatives(clause.body, {}, syntax.names([clause.head])):
        head = []
        for column, term in terms.items():
            if signature:
                value = orderer.typer.fit(term, signature.args[column], bound, f'"{column}" of {signature.name}')
            else:
                value = orderer.typer.expression(term, bound)
            if not isinstance(value, Variable):
                steps += (Bind(Variable(f"head#{column}", value.type), value),)
                value = Variable(f"head#{column}", value.type)
            head.append(value)
        plans.append(Plan(clause, steps, tuple(head)))
    return plans


def _head_terms(clause: Clause, signature: Signature | None) -> dict[str, Term]:
    head = clause.head
    if signature is None:
        signature = Signature(head.name, dict.fromkeys(_argument_names(head), ""))
    terms = arguments(head, Signature(head.name, signature.args), clause.source)
    if missing := [column for column in signature.args if column not in terms]:
        raise clause.source.error(head.at, f'the head lacks "{missing[0]}"; give every argument of {signature}')
    return {column: terms[column] for column in signature.args}


def _argument_names(head: Call) -> list[str]:
    taken = list(dict.fromkeys(named.name for named in head.named))
    found: list[str] = []
    for position, term in enumerate(head.args, 1):
        name = term.name.partition("#")[0].strip("_") if isinstance(term, Var) else ""
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
        name = name if name[:1].isalpha() else f"arg{position}"
        while name in (*FACT_COLUMNS, *taken, *found):
            name += f"_{position}"
        found.append(name)
    return found + taken


def components(needs: Mapping[str, Iterable[str]]) -> list[tuple[str, ...]]:
    """Groups of relations that read each other, each group after those that it reads."""
    reads = {name: sorted(needs.keys() & set(own)) for name, own in needs.items()}
    reach = {}
    for name in reads:
        seen, waiting = {name}, [name]
        while waiting:
            fresh = set(reads[waiting.pop()]) - seen
            seen |= fresh
            waiting += fresh
        reach[name] = seen
    group = {name: tuple(sorted(other for other in reach[name] if name in reach[other])) for name in reads}
    order: TopologicalSorter[tuple[str, ...]] = TopologicalSorter()
    for name, members in group.items():
        order.add(members, *(group[other] for other in reads[name] if other not in members))
    return list(order.static_order())


def _refuse_unstratified(clauses: Sequence[Clause], members: Sequence[str], extras: Mapping[str, str]) -> None:
    for clause in clauses:
        for atom, under in syntax.atoms(clause.body):
            if atom.name not in members:
                continue
            if under:
                cycle = f'"{clause.head.name}" depends on itself'
                if atom.name != clause.head.name:
                    cycle += f' by way of "{atom.name}"'
                advice = "derive what it needs in a predicate outside the cycle"
                raise clause.source.error(atom.at, f"recursion through {under}: {cycle}; {advice}")
            for named in atom.named:
                if named.name in extras:
                    message = f'"{named.name}" is not settled during recursion; read it in another predicate'
                    raise clause.source.error(named.at, message)


def _infer(clauses: Sequence[Clause], signatures: dict[str, Signature], extras: Mapping[str, str]) -> None:
    """Give each undeclared head the narrowest types that hold what all its clauses derive."""
    undeclared = {clause.head.name for clause in clauses} - signatures.keys()
    branches = [branch for clause in clauses if clause.head.name in undeclared for branch in _split(clause)]
    is_changing = True
    while is_changing:
        is_changing = False
        for clause in branches:
            if any(atom.name in undeclared and atom.name not in signatures for atom, _ in syntax.atoms(clause.body)):
                continue
            name = clause.head.name
            old = signatures.get(name)
            terms = _head_terms(clause, old)
            probe = replace(clause, head=Call(clause.head.at, "", tuple(terms.values())))
            for plan in plan_clause(probe, signatures):
                types = {column: variable.type for column, variable in zip(terms, plan.head, strict=True)}
                if name in signatures:
                    # Types that clash are left for planning, which points at the term.
                    types = {key: common_type(was, types[key]) or was for key, was in signatures[name].args.items()}
                signatures[name] = Signature(name, types, dict(extras))
            is_changing |= signatures[name] != old
    for clause in clauses:
        if clause.head.name not in signatures:
            message = f'every clause of "{clause.head.name}" is recursive; add one that starts it off'
            raise clause.source.error(clause.head.at, message)


def _split(clause: Clause) -> list[Clause]:
    """A clause for each branch of its outermost choice, one of which may be all that starts a recursion."""
    for literal in clause.body:
        if isinstance(literal, syntax.Choice) and len(literal.branches) <= MAX_BRANCHES:
            return [replace(clause, body=body) for body in branches_of(clause.body, literal)]
    return [clause]
