"""The files of queries/: one relation each, in the order of their needs."""

import re
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from etl.declarations import builtin_declarations
from etl.errors import EtlError
from etl.resources import data_folder

SCRIPT_FOLDERS = ("questions", "report", "resolve", "team")
SCHEMAS = ("added", "archived", "derived", "teammates")
KEPT = re.compile(r"^-- kept: (session|project)\b", re.MULTILINE)
MACRO = re.compile(r"^create (?:or replace )?macro\b", re.MULTILINE)
NOT_CODE = re.compile(r"'[^']*'|--.*|distinct from")
READ = re.compile(r"\b(?:from|join)\s+([\w.]+)")
OWN = re.compile(r"(\w+)(?: \([\w, ]+\))? as (?:not )?(?:materialized )?\(")


@dataclass
class Query:
    """`kept` is view, macro, session, project, or whole for a session query that reads a rule that is not local."""

    name: str
    sql: str
    kept: str
    needs: list[str]


def load_queries() -> list[Query]:
    top = data_folder("queries")
    files = [file for file in sorted(top.rglob("*.sql")) if file.relative_to(top).parts[0] not in SCRIPT_FOLDERS]
    known = {*(file.stem for file in files), *builtin_declarations()}
    queries = {}
    for file in files:
        sql = file.read_text("utf-8").rstrip().removesuffix(";") + "\n"
        if file.stem in queries:
            raise EtlError(f"{file}: another query is called {file.stem}")
        kept = KEPT.search(sql)
        how = "macro" if MACRO.search(sql) else kept[1] if kept else "view"
        queries[file.stem] = Query(file.stem, sql, how, [] if how == "macro" else _needs(sql, known))
    try:
        order = list(TopologicalSorter({name: query.needs for name, query in queries.items()}).static_order())
    except CycleError as error:
        raise EtlError(f"queries need each other: {' -> '.join(error.args[1])}") from error
    return sorted((queries[name] for name in order if name in queries), key=lambda query: query.kept != "macro")


def _needs(sql: str, known: set[str]) -> list[str]:
    """The relations that a query reads, with the schema where one is written.

    DuckDB's parser would take ten times as long; a test holds this to its answer for every file.
    """
    code = NOT_CODE.sub(" ", sql)
    read = {name for name in READ.findall(code) if name in known or name.partition(".")[0] in SCHEMAS}
    return sorted(read - set(OWN.findall(code)))
