"""The relations and predicates declared in facts/ and in users' rule folders."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from etl.config import read_toml
from etl.errors import EtlError, did_you_mean
from etl.resources import data_folder

SQL_TYPES = {
    "session": "varchar",
    "action": "varchar",
    "message": "varchar",
    "task": "varchar",
    "text": "varchar",
    "texts": "varchar[]",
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
    name: str
    about: str
    columns: dict[str, str]
    kind: Literal["relation", "predicate"]

    def sql_columns(self) -> dict[str, str]:
        """The columns of its table, with their SQL types."""
        own = {name: SQL_TYPES[kind] for name, kind in self.columns.items()}
        return own | FACT_COLUMNS if self.kind == "predicate" else own


def declarations_in(data: Mapping[str, Any], path: Path) -> list[Declaration]:
    """The [[relation]] and [[predicate]] tables of one TOML file."""
    found = []
    kinds: tuple[tuple[Literal["relation", "predicate"], str], ...] = (("relation", "columns"), ("predicate", "args"))
    for kind, key in kinds:
        tables = data.get(kind, [])
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise EtlError(f"{path}: write each {kind} under [[{kind}]]")
        for table in tables:
            name, columns = table.get("name"), table.get(key)
            if not isinstance(name, str) or not NAME.match(name):
                given = f', not "{name}"' if name else ""
                raise EtlError(f"{path}: a {kind} needs a name of lower-case letters a-z, digits and _{given}")
            if not isinstance(columns, dict) or not columns:
                raise EtlError(f'{path}: {kind} "{name}" needs {key}, such as {key} = {{ action = "action" }}')
            for column, type_name in columns.items():
                if not NAME.match(column) or (kind == "predicate" and column in FACT_COLUMNS):
                    raise EtlError(f'{path}: "{column}" cannot name an argument of "{name}"; choose another name')
                if not isinstance(type_name, str) or type_name not in SQL_TYPES:
                    hint = did_you_mean(str(type_name), SQL_TYPES) or f"; the types are {', '.join(SQL_TYPES)}"
                    raise EtlError(f'{path}: {name}.{column} has no type "{type_name}"{hint}')
            found.append(Declaration(name, str(table.get("about", "")).strip(), dict(columns), kind))
    return found


@cache
def builtin_declarations() -> dict[str, Declaration]:
    files = sorted(data_folder("facts").glob("*.toml"))
    return {declared.name: declared for file in files for declared in declarations_in(read_toml(file), file)}
