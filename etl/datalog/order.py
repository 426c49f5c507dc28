"""A clause's body to typed steps: resolves each atom, and finds an order that binds before it uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Set

from etl.datalog import plan, syntax
from etl.datalog.builtins import AGGREGATES, ATOM_NAMES, FUNCTIONS, GENERATORS, TESTS
from etl.datalog.plan import Applied, Signature, Step, Steps, Variable
from etl.datalog.syntax import Body, Call, Comparison, Const, Literal, Membership, Source, Term, Var, names
from etl.datalog.terms import Bound, Typer, UnboundError, holes
from etl.errors import did_you_mean

MAX_BRANCHES = 256
MAX_CONDITIONS = 200

_Ordered = tuple[Steps, dict[str, str]]


def arguments(atom: Call, signature: Signature, source: Source) -> dict[str, Term]:
    """An atom's terms by column."""
    count, arity = len(atom.args), len(signature.args)
    if count > arity or (count < arity and not atom.named):
        wanted = f"{arity} argument{'s' * (arity != 1)}"
        advice = f"write {signature}"
        if count < arity:
            advice += f", or name those you need, as in {atom.name}({next(iter(signature.args))}: X)"
        raise source.error(atom.at, f'"{atom.name}" takes {wanted}, not {count}; {advice}')
    terms = dict(zip(signature.args, atom.args, strict=False))
    for named in atom.named:
        if named.name not in signature.columns:
            advice = did_you_mean(named.name, signature.columns) or f"; it has {', '.join(signature.columns)}"
            raise source.error(named.at, f'"{atom.name}" has no argument "{named.name}"{advice}')
        if named.name in terms:
            raise source.error(named.at, f'"{named.name}" is given twice; drop one')
        terms[named.name] = named.value
    return terms


class Orderer:
    """Orders the bodies of one source against the relations that are known."""

    def __init__(self, source: Source, signatures: Mapping[str, Signature]) -> None:
        self.source = source
        self.signatures = signatures
        self.typer = Typer(source)

    def alternatives(self, body: Body, bound: Bound, outside: Set[str]) -> list[_Ordered]:
        """The body as one or more conjunctions. `outside` names the variables that occur around it."""
        found, waiting = [], [body]
        while waiting:
            body = waiting.pop()
            choices = [literal for literal in body if isinstance(literal, syntax.Choice)]
            split = next((choice for choice in choices if self._has_premises(choice)), None)
            if split is None:
                try:
                    found.append(self._conjunction(body, bound, outside))
                    continue
                except UnboundError:
                    if not choices:
                        raise
                    split = choices[0]
            waiting.extend(reversed(branches_of(body, split)))
            if len(found) + len(waiting) > MAX_BRANCHES:
                raise self.source.error(split.at, f"these choices make over {MAX_BRANCHES} clauses; use a predicate")
        return found

    def _has_premises(self, choice: syntax.Choice) -> bool:
        return any(atom.name in self.signatures and under != "negation" for atom, under in syntax.atoms((choice,)))

    def _conjunction(self, body: Body, given: Bound, outside: Set[str]) -> _Ordered:
        if len(body) > MAX_CONDITIONS:
            raise self.source.error(body[0].at, f"a body is limited to {MAX_CONDITIONS} conditions; split it")
        bound = dict(given)
        waiting = [self._resolved(literal) for literal in body]
        shared = {id(literal): _shared(literal, waiting, outside) for literal in waiting}
        steps: list[Step] = []
        while waiting:
            ranks = [self._rank(literal, bound, shared.get(id(literal), set())) for literal in waiting]
            ready = [(rank, index) for index, rank in enumerate(ranks) if rank is not None]
            if not ready:
                raise self._stuck(waiting, bound, shared)
            literal = waiting.pop(min(ready)[1])
            steps.extend(self._steps(literal, bound, shared.pop(id(literal), set()), waiting))
        return tuple(steps), bound

    def _resolved(self, literal: Literal) -> Literal:
        """Built-ins written as atoms become the comparisons and memberships that they stand for."""
        if not isinstance(literal, Call) or literal.name in self.signatures or literal.name in TESTS:
            return literal
        at, name, args = literal.at, literal.name, literal.args
        if name not in ATOM_NAMES:
            advice = did_you_mean(name, [*self.signatures, *ATOM_NAMES]) or '; "etl rules list" shows the predicates'
            if name in AGGREGATES:
                advice = f"; write the aggregate as N = {name} X {{ atoms }}"
            raise self.source.error(at, f'no predicate "{name}"{advice}')
        parameters = ("item",) if name == "member" else (FUNCTIONS | GENERATORS)[name][0].parameters
        if literal.named or (len(args) != len(parameters) + 1 and not (name == "concat" and len(args) > 3)):
            usage = "Item, List" if name == "member" else f"{', '.join(parameters)}, Result"
            raise self.source.error(at, f"wrong arguments; write {name}({usage})")
        if name == "member":
            return Membership(at, *args)
        call = Call(at, name, args[:-1])
        return Membership(at, args[-1], call) if name in GENERATORS else Comparison(at, "=", args[-1], call)

    def _rank(self, literal: Literal, bound: Bound, shared: Set[str]) -> int | None:
        """Lower goes first; None must wait. Filters go early, and joins before cross products."""
        free = names([literal]) - bound.keys()
        match literal:
            case Call() if literal.name in self.signatures:
                return 1 if free != names([literal]) else 3
            case Comparison(sign="=") if free:
                sides = (literal.left, literal.right), (literal.right, literal.left)
                is_ready = any(isinstance(one, Var) and names([other]) <= bound.keys() for one, other in sides)
                return 0 if is_ready else None
            case Membership(item=Var()) if free and names([literal.items]) <= bound.keys():
                return 2 if names([literal.items]) else 4
            case syntax.Negation() | syntax.Choice():
                return None if free & shared else 0
            case syntax.Aggregate():
                return 6 if _keys(literal, shared) - bound.keys() else 5
        return None if free else 0

    def _stuck(self, waiting: list[Literal], bound: Bound, shared: Mapping[int, Set[str]]) -> UnboundError:
        literal = waiting[0]
        uses = [variable for variable in syntax.variables([literal]) if variable.name not in bound]
        if isinstance(literal, syntax.Negation | syntax.Choice):
            uses = [variable for variable in uses if variable.name in shared[id(literal)]]
        # In `X = f(Y)` and `X in Y` the fault lies with Y.
        binds = isinstance(literal, Membership) or (isinstance(literal, Comparison) and literal.sign == "=")
        return self.typer.unbound(uses[-1 if binds else 0], bound)

    def _steps(self, literal: Literal, bound: dict[str, str], shared: Set[str], waiting: list[Literal]) -> list[Step]:
        match literal:
            case Call() if literal.name in self.signatures:
                return [self._scan(literal, bound, waiting)]
            case Call():
                return [plan.Test(self.typer.apply(literal, TESTS[literal.name], bound))]
            case Comparison():
                return [self._comparison(literal, bound)]
            case Membership():
                return [self._membership(literal, bound)]
            case syntax.Negation():
                return [self._negation(literal, bound, shared)]
            case syntax.Choice():
                branches = [steps for body in literal.branches for steps, _ in self.alternatives(body, bound, shared)]
                return [plan.Exists(literal.at, tuple(branches), is_negated=False)]
        fold = self._fold(literal, bound, shared)
        bound.update({variable.name: variable.type for variable in (*fold.keys, fold.result)})
        waiting.append(Comparison(literal.at, "=", literal.result, Var(literal.at, fold.result.name)))
        return [fold]

    def _scan(self, atom: Call, bound: dict[str, str], waiting: list[Literal]) -> Step:
        signature = self.signatures[atom.name]
        matches: dict[str, plan.Expression | None] = {}
        for column, term in arguments(atom, signature, self.source).items():
            wanted = signature.columns[column]
            if isinstance(term, Var) and term.name == "_":
                continue
            if isinstance(term, Const) and term.value is None:
                matches[column] = None
            elif names([term]) <= bound.keys():
                matches[column] = self.typer.comparable(term, wanted, bound, f'"{column}" of {atom.name}')
                if isinstance(term, Var) and bound[term.name] == "text":
                    bound[term.name] = wanted
            else:
                name = term.name if isinstance(term, Var) else f"{column}#{term.at}"
                if not isinstance(term, Var):
                    waiting.append(Comparison(term.at, "=", Var(term.at, name), term))
                bound[name] = wanted
                matches[column] = Variable(name, wanted)
        return plan.Scan(atom.at, signature, matches)

    def _comparison(self, literal: Comparison, bound: dict[str, str]) -> Step:
        left, right = literal.left, literal.right
        for one, other in (left, right), (right, left):
            if literal.sign == "=" and isinstance(one, Var) and one.name not in bound:
                value = self.typer.expression(other, bound)
                name = f"_#{one.at}" if one.name == "_" else one.name
                bound[name] = value.type
                return plan.Bind(Variable(name, value.type), value)
        # The constant is checked second, so that text can be read as the time that it is compared with.
        is_flipped = isinstance(left, Const)
        first = self.typer.expression(right if is_flipped else left, bound)
        second = self.typer.comparable(left if is_flipped else right, first.type, bound, "the other side")
        operands = (second, first) if is_flipped else (first, second)
        return plan.Test(Applied(f"({{0}} {literal.sign} {{1}})", operands, "bool"))

    def _membership(self, literal: Membership, bound: dict[str, str]) -> Step:
        item, items = literal.item, literal.items
        is_free = isinstance(item, Var) and item.name not in bound
        if isinstance(items, syntax.Items) and items.items:
            first = self.typer.expression(items.items[0] if is_free else item, bound)
            values = tuple(self.typer.comparable(term, first.type, bound, "this list") for term in items.items)
            if not is_free:
                return plan.Test(Applied(f"({{0}} in ({holes(len(values), 1)}))", (first, *values), "bool"))
            item_type = "float" if any(value.type == "float" for value in values) else first.type
            listed: plan.Expression = Applied(f"[{holes(len(values))}]", values, "list")
        elif isinstance(items, Call) and items.name in GENERATORS:
            listed = self.typer.apply(items, GENERATORS[items.name], bound)
            item_type = listed.type
        else:
            listed, item_type = self.typer.fit(items, "texts", bound, '"in"'), "text"
        if is_free and isinstance(item, Var):
            name = f"_#{item.at}" if item.name == "_" else item.name
            bound[name] = item_type
            return plan.Each(Variable(name, item_type), listed)
        value = self.typer.comparable(item, item_type, bound, "this list")
        return plan.Test(Applied("list_contains({0}, {1})", (listed, value), "bool"))

    def _negation(self, literal: syntax.Negation, bound: Bound, shared: Set[str]) -> Step:
        uses = list(syntax.variables(literal.body))
        counts = Counter(variable.name for variable in uses)
        for variable in uses:
            if counts[variable.name] == 1 and variable.name not in bound and not variable.name.startswith("_"):
                advice = did_you_mean(variable.name, bound) or '; bind it outside the "not", or write _'
                raise self.source.error(variable.at, f"variable {variable.name} is unbound{advice}")
        branches = tuple(steps for steps, _ in self.alternatives(literal.body, bound, shared))
        return plan.Exists(literal.at, branches, is_negated=True, text=literal.text)

    def _fold(self, literal: syntax.Aggregate, bound: Bound, shared: Set[str]) -> plan.Fold:
        at, function = literal.at, literal.function
        self._check_form(literal)
        parts = {f"{part}#{at}": term for part, term in (("value", literal.value), ("rank", literal.order)) if term}
        body = (*literal.body, *(Comparison(term.at, "=", Var(term.at, name), term) for name, term in parts.items()))
        keys = _keys(literal, shared)
        given: dict[str, str] = {}
        try:
            # A body that binds its own keys is grouped once and joined, which beats running it for each outer row.
            steps, inner = self._single(literal, body, given, keys)
        except UnboundError:
            given = {name: bound[name] for name in sorted(keys) if name in bound}
            steps, inner = self._single(literal, body, given, keys)
        for use in syntax.variables(literal.body):
            if use.name in keys and use.name in bound:
                self.typer.comparable(use, inner[use.name], bound, "the aggregate")
        value, order = (
            Variable(name, inner[name]) if name in parts else None for name in (f"value#{at}", f"rank#{at}")
        )
        value_type = value.type if value else "int"
        if function in ("sum", "avg") and value_type not in ("int", "float"):
            raise self.source.error(at, f"wrong type: {function} takes numbers, not {value_type}; see int(X)")
        result = Variable(f"result#{at}", {"count": "int", "avg": "float", "list": "texts"}.get(function, value_type))
        outer = tuple(Variable(*item) for item in given.items())
        grouped = tuple(Variable(name, inner[name]) for name in sorted(keys - given.keys()))
        is_total = function in ("count", "sum") and keys <= bound.keys()
        return plan.Fold(at, result, function, value, order, steps, outer, grouped, is_total)

    def _single(self, literal: syntax.Aggregate, body: Body, given: Bound, keys: Set[str]) -> _Ordered:
        found = self.alternatives(body, given, keys)
        if len(found) > 1:
            raise self.source.error(literal.at, "an aggregate cannot choose between atoms; give the choice a predicate")
        for use in syntax.variables(body):
            if use.name in keys and use.name not in found[0][1]:
                raise self.typer.unbound(use, found[0][1])
        return found[0]

    def _check_form(self, literal: syntax.Aggregate) -> None:
        at, function = literal.at, literal.function
        if function not in AGGREGATES:
            advice = did_you_mean(function, AGGREGATES) or f"; there are {', '.join(AGGREGATES)}"
            raise self.source.error(at, f'no aggregate "{function}"{advice}')
        needs_order = function in ("first", "last")
        lacks_part = (literal.value is None and function != "count") or (needs_order and literal.order is None)
        if lacks_part or (literal.order and not needs_order and function != "list"):
            raise self.source.error(at, f"write this aggregate as {function} X{' by Key' * needs_order} {{ atoms }}")


def branches_of(body: Body, choice: syntax.Choice) -> list[Body]:
    """The body once for each branch of one of its choices."""
    index = next(index for index, literal in enumerate(body) if literal is choice)
    return [(*body[:index], *branch, *body[index + 1 :]) for branch in choice.branches]


def _shared(literal: Literal, body: list[Literal], outside: Set[str]) -> Set[str]:
    """The variables of a nested body that also occur around it. The others are its own."""
    if not isinstance(literal, syntax.Negation | syntax.Choice | syntax.Aggregate):
        return set()
    others: Iterator[Literal] = (other for other in body if other is not literal)
    return names([literal]) & {*outside, *names(others, nested=isinstance(literal, syntax.Choice))}


def _keys(literal: syntax.Aggregate, shared: Set[str]) -> set[str]:
    return names(part for part in (literal.value, literal.order, *literal.body) if part) & shared
