"""The relations and predicates declared in packs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from etl.errors import EtlError, did_you_mean

SQL_TYPES = {
    "session": "varchar",
    "action": "varchar",
    "message": "varchar",
    "task": "varchar",
    "text": "varchar",
    "texts": "varchar[]",
    "ints": "bigint[]",
    "json": "json",
    "int": "bigint",
    "float": "double",
    "bool": "boolean",
    "time": "timestamp",
}
FACT_COLUMNS = {
    "fact_id": "ubigint",
    "confidence": "double",
    "rule": "varchar",
    "session_id": "varchar",
    "ts": "timestamp",
    "round": "integer",
}
NAME = re.compile(r"[a-z][a-z0-9_]*\Z")


@dataclass(frozen=True)
class Declaration:
    """One relation or predicate.

    Its `details` are extra columns, which are read by name only and are no part of a fact's identity. `choices` list
    the values that a column may take.
    """

    name: str
    about: str
    columns: dict[str, str]
    kind: str
    details: dict[str, str] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)

    def sql_columns(self) -> dict[str, str]:
        return {name: SQL_TYPES[kind] for name, kind in (self.columns | self.details).items()}


def declaration_of(kind: str, table: Mapping[str, Any], file: str) -> Declaration:
    """One [[relation]] or [[predicate]]."""
    key = "columns" if kind == "relation" else "args"
    name, columns, details, choices = (
        table.get("name"),
        table.get(key),
        table.get("details", {}),
        table.get("choices", {}),
    )
    if not isinstance(name, str) or not NAME.match(name):
        given = f', not "{name}"' if name else ""
        raise EtlError(f"{file}: a {kind} needs a name of lower-case letters a-z, digits and _{given}")
    if not isinstance(columns, dict) or not columns:
        raise EtlError(f'{file}: {kind} "{name}" needs {key}, such as {key} = {{ action = "action" }}')
    if not isinstance(details, dict) or details.keys() & {*columns, "premises"}:
        raise EtlError(f'{file}: write the details of "{name}" like its {key}, with names of their own')
    for column, type_name in (columns | details).items():
        if not NAME.match(column) or (kind == "predicate" and column in FACT_COLUMNS):
            raise EtlError(f'{file}: "{column}" cannot name an argument of "{name}"; choose another name')
        if not isinstance(type_name, str) or type_name not in SQL_TYPES:
            hint = did_you_mean(str(type_name), SQL_TYPES) or f"; the types are {', '.join(SQL_TYPES)}"
            raise EtlError(f'{file}: {name}.{column} has no type "{type_name}"{hint}')
    if not isinstance(choices, dict) or not all(
        (columns | details).get(column) == "text" and isinstance(own, list) and set(map(type, own)) == {str}
        for column, own in choices.items()
    ):
        raise EtlError(
            f'{file}: the choices of "{name}" list texts for an argument, as in {{ level = ["low", "high"] }}'
        )
    return Declaration(name, str(table.get("about", "")).strip(), dict(columns), kind, details, choices)
