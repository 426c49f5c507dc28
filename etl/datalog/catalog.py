"""Tables and views of a database as atoms."""

from duckdb import DuckDBPyConnection

from etl.datalog.plan import PROVENANCE, Signature
from etl.declarations import FACT_COLUMNS, SQL_TYPES, Declaration
from etl.sql import quoted

_TYPES = {
    **dict.fromkeys(
        ("tinyint", "smallint", "integer", "bigint", "hugeint", "utinyint", "usmallint", "uinteger"), "int"
    ),
    **dict.fromkeys(("float", "double", "decimal"), "float"),
    **dict.fromkeys(("timestamp", "timestamp with time zone", "date"), "time"),
    **dict.fromkeys(("varchar", "enum", "uuid", "ubigint"), "text"),
    "boolean": "bool",
    "varchar[]": "texts",
}
_IDS = {name: kind for kind in ("session", "action", "message", "task") for name in (kind, f"{kind}_id")}


def described(
    con: DuckDBPyConnection, name: str, rows: str, declared: Declaration | None = None
) -> tuple[Signature, str]:
    """The signature of a relation whose `rows` are this SQL, and a select that gives each column a type of Datalog."""
    stated = declared.columns if declared else {}
    types, columns = {}, []
    for column, sql_type, *_ in con.execute(f"describe from {rows}").fetchall():
        plain = "json" if sql_type.endswith(")[]") else sql_type.partition("(")[0].lower()
        kind = _IDS.get(column.lower(), "text") if plain == "varchar" else _TYPES.get(plain, "json")
        types[column] = kind = stated.get(column, kind)
        value = f"to_json({quoted(column)})" if kind == "json" else f"{quoted(column)}::{SQL_TYPES[kind]}"
        columns.append(f"{value if sql_type.lower() != SQL_TYPES[kind] else quoted(column)} as {quoted(column)}")
    is_predicate = name != "facts" and types.keys() >= {"fact_id", *PROVENANCE}
    args = stated or {column: kind for column, kind in types.items() if not (is_predicate and column in FACT_COLUMNS)}
    extras = {column: kind for column, kind in types.items() if column not in args}
    return Signature(name, args, extras), f"(select {', '.join(columns)} from {rows})"
