"""The built-in tests, functions, generators and aggregates, with their SQL."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Builtin:
    """One form of a built-in. In `sql`, {0}, {1}... are the arguments and {group} is the group to capture.

    Beside the column types, a parameter may be `regex`, `path` (into JSON), `number` or `any`.
    """

    parameters: tuple[str, ...]
    result: str
    sql: str


def _forms(*forms: tuple[str, str, str]) -> tuple[Builtin, ...]:
    return tuple(Builtin(tuple(parameters.split()), result, sql) for parameters, result, sql in forms)


def _arithmetic(sign: str) -> tuple[Builtin, ...]:
    return _forms(
        ("int int", "int", f"({{0}}::bigint {sign} {{1}})"),
        ("number number", "float", f"({{0}}::double {sign} {{1}})"),
    )


TESTS = {
    "matches": _forms(("text regex", "bool", "regexp_matches({0}, {1})")),
    "contains": _forms(("text text", "bool", "contains({0}, {1})"), ("texts text", "bool", "list_contains({0}, {1})")),
    "starts_with": _forms(("text text", "bool", "starts_with({0}, {1})")),
    "ends_with": _forms(("text text", "bool", "ends_with({0}, {1})")),
    "has_any": _forms(("texts texts", "bool", "list_has_any({0}, {1})")),
    "any_matches": _forms(
        ("texts regex", "bool", "(len(list_filter({0}, lambda _item: regexp_matches(_item, {1}))) > 0)")
    ),
}

FUNCTIONS = {
    "+": _arithmetic("+"),
    "-": _arithmetic("-"),
    "*": _arithmetic("*"),
    "/": _forms(("number number", "float", "({0}::double / nullif({1}, 0))")),
    "mod": _forms(("int int", "int", "({0} % nullif({1}, 0))")),
    "abs": _forms(("int", "int", "abs({0})"), ("float", "float", "abs({0})")),
    "capture": _forms(("text regex", "text", "nullif(regexp_extract({0}, {1}, {group}), '')")),
    "replace": _forms(("text regex text", "text", "regexp_replace({0}, {1}, {2}, 'g')")),
    "lower": _forms(("text", "text", "lower({0})")),
    "upper": _forms(("text", "text", "upper({0})")),
    "trim": _forms(("text", "text", "trim({0}, ' \t\r\n')")),
    # Longer calls are folded into this form.
    "concat": _forms(("any any", "text", "({0}::varchar || {1}::varchar)")),
    "basename": _forms(("text", "text", "parse_filename({0})")),
    "dirname": _forms(("text", "text", "parse_dirpath({0})")),
    "substring": _forms(("text int int", "text", "substring({0}, {1}, {2})")),
    "length": _forms(("text", "int", "length({0})"), ("texts", "int", "len({0})")),
    "split": _forms(("text text", "texts", "string_split({0}, {1})")),
    "join": _forms(("texts text", "text", "array_to_string({0}, {1})")),
    "nth": _forms(("texts int", "text", "list_extract({0}, {1})")),
    "after": _forms(("texts text", "text", "list_extract({0}, list_position({0}, {1}) + 1)")),
    "field": _forms(("json path", "text", "json_extract_string({0}, {1})")),
    "int": _forms(("float", "int", "try_cast(trunc({0}) as bigint)"), ("any", "int", "try_cast({0} as bigint)")),
    "float": _forms(("any", "float", "try_cast({0} as double)")),
    "text": _forms(("json", "text", "json_extract_string({0}, '$')"), ("any", "text", "{0}::varchar")),
    "seconds": _forms(("time time", "float", "((epoch_us({1}) - epoch_us({0})) / 1e6)")),
}

# Each makes a list, and its atom's last argument ranges over the items; `result` is the type of an item.
GENERATORS = {
    "capture_all": _forms(
        ("text regex", "text", "list_filter(regexp_extract_all({0}, {1}, {group}), lambda _item: _item <> '')")
    ),
    "element": _forms(("json path", "json", "try_cast(json_extract({0}, {1}) as json[])")),
}

# Over the columns `value` and `rank` of a group's matches. Ties go by value, so that no result depends on row order.
AGGREGATES = {
    "count": "count(distinct value)",
    "sum": "sum(value order by value)",
    "avg": "avg(value order by value)",
    "min": "min(value)",
    "max": "max(value)",
    "first": "arg_min(value, row(rank, value))",
    "last": "arg_max(value, row(rank, value))",
    "list": "list(value::varchar order by rank, value)",
}

ATOM_NAMES = frozenset(name for name in (*TESTS, *FUNCTIONS, *GENERATORS, "member") if name.isidentifier())
