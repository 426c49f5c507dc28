"""The SQL around rules: a select as facts, a predicate's view of its rules' tables, and all facts together."""

from collections.abc import Collection, Iterable, Mapping

from etl.datalog.compile import MOMENTS, fact_id
from etl.datalog.plan import ID_TYPES, Signature
from etl.declarations import FACT_COLUMNS, Declaration
from etl.engine.graph import Columns
from etl.errors import EtlError, did_you_mean
from etl.sql import literal, quoted

# What a rule in SQL may select beside its predicate's arguments and details.
OPTIONAL = {"confidence": "double", "session_id": "varchar", "ts": "timestamp", "premises": "varchar[]"}
DATED = ("actions", "messages")


def sql_facts(
    declared: Declaration, rule: str, confidence: float, sql: str, given: Collection[str], cited: Iterable[str]
) -> tuple[str, list[str]]:
    """A row for each fact that the select's rows state, and the relations that this reads beside the select's own.

    `given` are the select's columns. `cited` are the predicates among whose facts its `premises` are looked up.
    """
    types = declared.sql_columns() | OPTIONAL
    if missing := [name for name in declared.columns if name not in given]:
        raise EtlError(f'its select has no column "{missing[0]}"; give every argument of {Signature.of(declared)}')
    if stray := [name for name in given if name not in types]:
        advice = did_you_mean(stray[0], types) or f"; the columns can be {', '.join(types)}"
        raise EtlError(f'"{stray[0]}" is no argument of {Signature.of(declared)}{advice}')
    values = {name: f"stated.{quoted(name)}" if name in given else "null" for name in types}
    source, reads = f"({sql}) as stated", []
    ids = {kind: values[name] for name, kind in reversed(declared.columns.items()) if kind in ID_TYPES}
    if "session_id" not in given and "session" in ids:
        values["session_id"] = ids["session"]
    moment = next((value for kind, value in ids.items() if kind != "session"), None)
    if moment and (unknown := [name for name in ("session_id", "ts") if values[name] == "null"]):
        source, reads = f"{source} left join {MOMENTS} as moment on moment.id = {moment}", list(DATED)
        values |= {name: f"moment.{name}" for name in unknown}
    limits = [literal(float(confidence)), values["confidence"]]
    if "premises" in given and (facts := [f"select fact_id, confidence from {quoted(name)}" for name in cited]):
        # With `in` instead of the join, DuckDB pairs every row with every fact.
        own = "(select unnest(stated.premises) as fact_id)"
        limits.append(f"(select min(confidence) from {own} join ({' union all '.join(facts)}) using (fact_id))")
    values["confidence"] = f"least({', '.join(limits)})"
    typed = ", ".join(f"{value}::{types[name]} as {quoted(name)}" for name, value in values.items())
    arguments = list(map(quoted, declared.columns))
    is_fact = " and ".join(["confidence > 0", *(f"{name} is not null" for name in arguments)])
    rest = ", ".join(map(quoted, ("session_id", "ts", *declared.details, "premises")))
    return (
        f"select *, {fact_id(Signature.of(declared))} as fact_id, {literal(rule)} as rule, 0 as round"
        f" from (select {typed} from {source}) where {is_fact}"
        f" qualify row_number() over (partition by {', '.join(arguments)} order by confidence desc, {rest}) = 1"
    ), reads


def fact_columns(declared: Declaration, *, is_sql: bool) -> Columns:
    """The columns of one rule's table."""
    own = {name: kind for name, kind in declared.sql_columns().items() if name in declared.columns} | FACT_COLUMNS
    return own | declared.sql_columns() | {"premises": OPTIONAL["premises"]} if is_sql else own


def checked(declared: Declaration, facts: str, columns: Collection[str]) -> str:
    """The facts, or an error for the first with a value that is none of its choices."""
    for name, choices in (pair for pair in declared.choices.items() if pair[0] in columns):
        among = f"{quoted(name)} in ({', '.join(map(literal, choices))})"
        advice = literal(f'" is no {name} of {declared.name}; write one of {", ".join(choices)}')
        error = f"error('\"' || {quoted(name)} || {advice})"
        facts = f"from ({facts}) where case when {among} is not false then true else {error} end"
    return facts


def predicate_view(declared: Declaration, tables: Mapping[str, Columns], *, is_local: bool) -> str:
    """A row for each fact: that of its surest rule, and of those the first by name."""
    columns = {
        name: kind for name, kind in fact_columns(declared, is_sql=True).items() if name not in ("round", "premises")
    }

    def select(own: Collection[str]) -> str:
        return "select " + ", ".join(
            quoted(name) if name in own else f"null::{kind} as {quoted(name)}" for name, kind in columns.items()
        )

    rows = " union all ".join(f"{select(own)} from {quoted(table)}" for table, own in tables.items())
    if len(tables) > 1:
        fact = "session_id, fact_id" if is_local else "fact_id"
        rows = f"from ({rows}) qualify row_number() over (partition by {fact} order by confidence desc, rule) = 1"
    return f"select * replace (printf('%016x', fact_id) as fact_id) from ({rows or f'{select(())} where false'})"


def all_facts(predicates: Iterable[Declaration], views: Mapping[str, str]) -> str:
    """Every predicate in the shape of `facts`: the first argument is the subject, the second the object."""
    selects = []
    for predicate in predicates:
        arguments = [f"{quoted(name)}::varchar" for name in predicate.columns]
        subject, object = [*arguments, "null::varchar"][:2]
        selects.append(
            f"select fact_id, {literal(predicate.name)} as predicate, {subject} as subject, {object} as object,"
            f" confidence, rule, session_id, ts, [{', '.join(arguments)}] as arguments from ({views[predicate.name]})"
        )
    return "\nunion all\n".join(selects)
