"""A pack's SQL, as DuckDB's parser sees it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import duckdb
import orjson

from etl.engine.packs import digest
from etl.errors import EtlError
from etl.store.opening import in_memory

_TREE = "select json_serialize_sql(?, skip_null := true, skip_empty := true, skip_default := true)"
_DRIVERS = re.compile(r"^-- only with:(.*)", re.MULTILINE)
_PLACES = re.compile(r'"query_location(?:_length)?":\d+')
_parser = cache(in_memory)


@dataclass(frozen=True)
class Select:
    """`sql` may stand in brackets. `version` leaves out comments and layout.

    `needs` are as in a node, and come from its line `-- only with:`.
    """

    sql: str
    reads: list[str]
    needs: list[list[str]]
    parameters: list[str]
    version: str


@cache
def parse_select(sql: str, file: str, first_line: int = 1) -> Select:
    [(text,)] = _parser().cursor().execute(_TREE, [sql]).fetchall()
    tree = orjson.loads(text)
    if tree["error"] and tree.get("error_type") == "parser":
        line = first_line + sql.encode().count(b"\n", 0, int(tree.get("position", 0)))
        raise EtlError(f"{file}:{line}: {tree['error_message'].splitlines()[0]}")
    if tree["error"] or len(tree.get("statements", ())) != 1:
        raise EtlError(f"{file}:{first_line}: write one select here, and no other statement")
    [statement] = tree["statements"]
    parameters = [parameter["key"] for parameter in statement.get("named_param_map", ())]
    code = sql.encode()
    end = next((at for at, _ in duckdb.tokenize(sql) if code[at : at + 1] == b";"), None) if ";" in sql else None
    reads = sorted(set(_relations(statement, frozenset())))
    if re.search(r'"function_name":"query(_table)?"', text):
        raise EtlError(f"{file}:{first_line}: name each relation after from or join; query() and query_table() hide it")
    drivers = [name.strip() for names in _DRIVERS.findall(sql) for name in names.split(",")]
    if stray := [name for name in drivers if name not in reads]:
        raise EtlError(f'{file}:{first_line}: it does not read "{stray[0]}", which "-- only with:" names')
    needs = [[name] for name in drivers] or [[]]
    return Select(f"{code[:end].decode()}\n", reads, needs, parameters, digest(_PLACES.sub("", text), drivers))


def _relations(node: Any, own: frozenset[str]) -> Iterator[str]:
    """The relations that a syntax tree reads, less its `own` CTEs. One outside `main` has its schema."""
    if type(node) is dict:
        if node.get("type") == "BASE_TABLE":
            name, schema = node["table_name"].lower(), node.get("schema_name", "").lower()
            if schema or name not in own:
                yield name if schema in ("", "main") else f"{schema}.{name}"
            return
        if node.get("type") == "RECURSIVE_CTE_NODE":
            own |= {node["cte_name"].lower()}
        for cte in node.pop("cte_map", {}).get("map", ()):
            yield from _relations(cte["value"], own)
            own |= {cte["key"].lower()}
    for child in node.values() if type(node) is dict else node:
        if type(child) in (dict, list):
            yield from _relations(child, own)
