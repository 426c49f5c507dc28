"""The rules that can be used, when some of a user's have faults."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from etl.declarations import builtin_declarations
from etl.errors import EtlError
from etl.rulebook.compile import rulebook_of, taken_names
from etl.rulebook.modules import Fault, Module, WrittenRule, gather_modules
from etl.rulebook.program import Program

# A rule that does not parse has dependents too, so names are taken from the text.
_NOT_CODE = re.compile(r'"(?:\\.|[^"\\\n])*"|(?:%|#|//).*')
_HEAD = re.compile(r"(?:\A|\.)\s*(\w+)\s*\(")
_CALL = re.compile(r"(\w+)\s*\(")


def usable_rules(folders: Sequence[Path], failed: Mapping[str, str]) -> tuple[Program, list[str]]:
    """The program without faulty rules and what depends on them, and a message for each thing left out.

    `failed` has the rules that failed while they ran, with the reasons.
    """
    modules, faults = gather_modules(folders)
    modules = _with_free_names(modules, faults)
    rules = [rule for module in modules for rule in module.rules if rule.folder is None]
    left_out = {rule.table.name: failed[rule.table.name] for rule in rules if rule.table.name in failed}
    for fault in faults:
        for rule in rules:
            if rule.file == fault.file and fault.predicate in _CALL.findall(_code(rule.table.datalog)):
                left_out[rule.table.name] = f'{rule.place}: it needs the declaration of "{fault.predicate}"'
    while True:
        left_out = _with_dependents(left_out, rules, [fault.datalog for fault in faults])
        try:
            program = _compiled(modules, left_out)
        except EtlError as error:
            first = re.split(r"\n(?! )", str(error))[0]
            left_out[_culprit(first, modules, rules, left_out)] = first
        else:
            messages = [f"left out of the rules: {fault.message}" for fault in faults]
            messages += [f'left out rule "{name}": {reason}' for name, reason in left_out.items()]
            return program, [message.encode(errors="replace").decode() for message in messages]


def _with_free_names(modules: Sequence[Module], faults: list[Fault]) -> list[Module]:
    """The modules without the declarations whose names are taken."""
    taken, kept = taken_names() | dict.fromkeys(builtin_declarations(), "declared"), []
    for module in modules:
        kept.append(replace(module, predicates=[]))
        for predicate in module.predicates:
            if owner := taken.get(predicate.name):
                message = f'{module.file}: "{predicate.name}" is already {owner}; rename or drop this [[predicate]]'
                faults.append(Fault(message, module.file, predicate=predicate.name))
            else:
                taken[predicate.name] = "declared"
                kept[-1].predicates.append(predicate)
    return kept


def _compiled(modules: Sequence[Module], left_out: Collection[str]) -> Program:
    kept = [replace(one, rules=[rule for rule in one.rules if rule.table.name not in left_out]) for one in modules]
    return rulebook_of(kept, builtin_declarations()).program


def _culprit(fault: str, modules: Sequence[Module], rules: Sequence[WrittenRule], left_out: Mapping[str, str]) -> str:
    """The rule without which the fault is gone. The place in a message will not do: a cycle shows in any member."""
    quoted = [*fault.splitlines(), ""][1].strip()
    losses = {
        rule.table.name: (quoted not in rule.table.datalog, _with_dependents({**left_out, rule.table.name: ""}, rules))
        for rule in reversed(rules)
        if rule.table.name not in left_out
    }
    for name in sorted(losses, key=lambda name: (losses[name][0], len(losses[name][1]))):
        try:
            _compiled(modules, losses[name][1])
        except EtlError as error:
            if fault in str(error):
                continue
        return name
    if not losses:
        raise EtlError(fault)
    return next(iter(losses))


def _with_dependents(
    left_out: Mapping[str, str], rules: Sequence[WrittenRule], unread: Sequence[str] = ()
) -> dict[str, str]:
    """Adds the rules that read a user's predicate which has lost a rule: they would take its gaps for the truth."""
    lost = [*unread, *(rule.table.datalog for rule in rules if rule.table.name in left_out)]
    heads = {head for datalog in lost for head in _HEAD.findall(_code(datalog))} - builtin_declarations().keys()
    more = {
        rule.table.name: f'{rule.place}: it reads "{name}", of which a rule is left out'
        for rule in rules
        for name in _CALL.findall(_HEAD.sub(" ", _code(rule.table.datalog)))
        if name in heads and rule.table.name not in left_out
    }
    return _with_dependents({**left_out, **more}, rules, unread) if more else dict(left_out)


def _code(datalog: str) -> str:
    return _NOT_CODE.sub(" ", datalog)
