"""Random Datalog programs, and an evaluator for them that is too simple to share a mistake with the compiler.

A literal is a tuple that starts with its kind. A term is a variable's name, "_" or a small number.
"""

import operator
from collections import defaultdict
from itertools import pairwise

from hypothesis import strategies as st

# Each level may be recursive within itself, and may negate or aggregate the levels below.
LEVELS = [{"e": 2, "f": 1}, {"p": 2, "q": 2}, {"r": 2, "s": 1}]
SIGNS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}

values = st.integers(0, 4)
confidences = st.sampled_from([0.5, 0.7, 0.9, 1.0])


@st.composite
def atoms(draw, arities, names):
    predicate = draw(st.sampled_from(sorted(arities)))
    terms = st.sampled_from([*names, *names, *names, "_", 1, 2])
    return ("atom", predicate, tuple(draw(terms) for _ in range(arities[predicate])))


def bound_by(body):
    return sorted({term for _, _, terms in body for term in terms if isinstance(term, str) and term != "_"})


@st.composite
def comparisons(draw, known):
    terms = st.sampled_from([*known, *known, 2])
    return ("compare", draw(st.sampled_from(sorted(SIGNS))), draw(terms), draw(terms))


@st.composite
def nested_bodies(draw, lower, known, local):
    body = draw(st.lists(atoms(lower, [*known, local, local]), min_size=1, max_size=2))
    return [*body, *draw(st.lists(comparisons([*known, *bound_by(body)]), max_size=1))], bound_by(body)


@st.composite
def clauses(draw, head, arity, lower, readable):
    body = draw(st.lists(atoms(readable, ["X", "Y", "Z"]), min_size=1, max_size=3))
    known = bound_by(body)
    kinds = st.sampled_from(["compare", "either", "step", "in", "not", "aggregate"])
    for index, kind in enumerate(draw(st.lists(kinds, max_size=2))):
        fresh, term = f"V{index}", st.sampled_from([*known, *known, 3])
        if kind == "compare":
            body.append(draw(comparisons(known)))
        elif kind == "either":
            body.append(("either", draw(comparisons(known)), draw(comparisons(known))))
        elif kind == "not":
            body.append(("not", draw(nested_bodies(lower, known, f"_L{index}"))[0]))
        elif kind == "aggregate":
            # A key that only the aggregate binds makes it a grouping; it then has to be used outside.
            is_grouping = draw(st.booleans())
            inner, inside = draw(nested_bodies(lower, known + [f"K{index}"] * is_grouping, f"_L{index}"))
            keys = [f"K{index}"] if is_grouping else []
            if is_grouping and keys[0] not in inside:
                continue
            function = draw(st.sampled_from(["count", "sum", "min", "max"])) if inside else "count"
            value = draw(st.sampled_from(inside + [None] * (function == "count")))
            body += [("aggregate", fresh, function, value, inner, keys), *(("compare", ">=", key, 0) for key in keys)]
            known = [*known, fresh, *keys]
        else:
            body.append((kind, fresh, draw(term), draw(term)))
            known = [*known, fresh]
    terms = tuple(draw(st.sampled_from([*known * 4, 0])) for _ in range(arity))
    return head, terms, body, draw(confidences)


@st.composite
def programs(draw):
    """Clauses as (predicate, head terms, body, confidence). The lowest level is plain facts."""
    program, lower = [], {}
    for name, arity in LEVELS[0].items():
        facts = draw(st.dictionaries(st.tuples(*[values] * arity), confidences, min_size=arity * 2, max_size=8))
        program += [(name, row, [], confidence) for row, confidence in facts.items()]
    for below, level in pairwise(LEVELS):
        lower = lower | below
        for name, arity in level.items():
            start = draw(st.sampled_from([("X", "Y"), ("Y", "X")]))[:arity]
            program.append((name, start, [("atom", "e", ("X", "Y"))], draw(confidences)))
            program += draw(st.lists(clauses(name, arity, lower, lower | level), max_size=2))
            if arity == 2 and draw(st.booleans()):
                links = st.sampled_from([other for other, size in (lower | level).items() if size == 2])
                chain = [("atom", draw(st.sampled_from([name, draw(links)])), pair) for pair in ("XZ", "ZY")]
                program.append((name, ("X", "Y"), chain, draw(confidences)))
    return program


def written(literal):
    match literal:
        case ("atom", predicate, terms):
            return f"{predicate}({', '.join(map(str, terms))})"
        case ("compare", sign, left, right):
            return f"{left} {sign} {right}"
        case ("either", one, other):
            return f"({written(one)} ; {written(other)})"
        case ("step", variable, one, other):
            return f"{variable} = mod({one} + {other}, 5)"
        case ("in", variable, one, other):
            return f"{variable} in [{one}, {other}]"
        case ("not", body):
            return f"not ({', '.join(map(written, body))})"
        case ("aggregate", variable, function, value, body, _):
            return f"{variable} = {function} {value or ''} {{ {', '.join(map(written, body))} }}"


def clause_text(clause, shuffled=list):
    name, terms, body, _ = clause
    # Of two aggregates, the first written binds a key that they share; everything else may stand anywhere.
    others = [literal for literal in body if literal[0] != "aggregate"]
    literals = [*shuffled(others), *(literal for literal in body if literal[0] == "aggregate")]
    return written(("atom", name, terms)) + (f" :- {', '.join(map(written, literals))}." if body else ".")


def matches(body, facts, binding, confidence=1.0):
    if not body:
        yield binding, confidence
        return
    for extended, sure in extensions(body[0], facts, binding):
        yield from matches(body[1:], facts, extended, min(confidence, sure))


def extensions(literal, facts, binding):
    def value(term):
        return binding[term] if isinstance(term, str) else term

    match literal:
        case ("atom", predicate, terms):
            for row, confidence in facts[predicate].items():
                extended = dict(binding)
                pairs = [(term, cell) for term, cell in zip(terms, row, strict=True) if term != "_"]
                if all((extended.setdefault(t, cell) if isinstance(t, str) else t) == cell for t, cell in pairs):
                    yield extended, confidence
        case ("compare", sign, left, right) if SIGNS[sign](value(left), value(right)):
            yield binding, 1.0
        case ("either", *tests) if any(SIGNS[sign](value(left), value(right)) for _, sign, left, right in tests):
            yield binding, 1.0
        case ("step", variable, one, other):
            yield binding | {variable: (value(one) + value(other)) % 5}, 1.0
        case ("in", variable, one, other):
            yield from ((binding | {variable: item}, 1.0) for item in {value(one), value(other)})
        case ("not", body) if not any(True for _ in matches(body, facts, binding)):
            yield binding, 1.0
        case ("aggregate", variable, function, term, body, keys):
            groups = defaultdict(list, {(): []} if not keys and function in ("count", "sum") else {})
            for inner, confidence in matches(body, facts, binding):
                groups[tuple(inner[key] for key in keys)].append((inner.get(term), confidence))
            count = (lambda found: len(set(found))) if term else len
            for key, found in groups.items():
                result = {"count": count, "sum": sum, "min": min, "max": max}[function]([cell for cell, _ in found])
                sure = min((confidence for _, confidence in found), default=1.0)
                yield binding | dict(zip(keys, key, strict=True)) | {variable: result}, sure


def evaluate(program):
    """Each predicate's rows with their confidence: every clause of a level is applied until nothing changes."""
    facts = defaultdict(dict)
    for level in LEVELS:
        is_changing = True
        while is_changing:
            is_changing = False
            for name, terms, body, confidence in (clause for clause in program if clause[0] in level):
                for binding, sure in list(matches(body, facts, {}, confidence)):
                    row = tuple(binding[term] if isinstance(term, str) else term for term in terms)
                    if sure > facts[name].get(row, 0):
                        facts[name][row] = sure
                        is_changing = True
    return facts
