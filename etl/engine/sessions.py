"""Running nodes over a batch of whole sessions, in a database of their own."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from duckdb import DuckDBPyConnection

from etl import memory, tables
from etl.datalog.evaluate import Limits, Stage, evaluate, guarded
from etl.engine.graph import Columns, Graph, Node, NodeError
from etl.engine.lanes import run_side_by_side
from etl.errors import EtlError
from etl.packing import Stream, packed
from etl.sql import quoted
from etl.store import bulk
from etl.store.opening import in_memory

ROWS_AT_ONCE = 50_000
LIMITS = Limits(seconds=900, facts=200_000_000)


@dataclass
class Work:
    """Some nodes, with the views between them, and the `inputs` that have to be copied from the store for them."""

    nodes: list[Node]
    inputs: dict[str, Columns]
    settings: Mapping[str, Any]
    word_tables: dict[str, list[dict[str, Any]]]

    @classmethod
    def of(cls, graph: Graph, nodes: Sequence[Node], settings: Mapping[str, Any]) -> "Work":
        needed = {name: graph.maker[name] for name in graph.below(read for node in nodes for read in node.reads)}
        names = {node.name for node in nodes} | {node.name for node in needed.values() if node.scope == "view"}
        inputs = {name: node.makes[name] for name, node in needed.items() if node.name not in names}
        return cls([node for node in graph.nodes if node.name in names], inputs, settings, graph.tables)

    @property
    def outputs(self) -> list[str]:
        return [name for node in self.nodes if node.is_kept for name in node.makes]

    def create_inputs(self, con: DuckDBPyConnection) -> None:
        for name, columns in self.inputs.items():
            _create(con, name, columns)

    def run(self, *cons: DuckDBPyConnection) -> list[str]:
        """Make the outputs beside the filled inputs, and name those that have rows.

        Planning a statement takes longer than running it on a few sessions. So one that can give no row is skipped,
        and with several connections to the database, nodes that do not depend on each other run at the same time.
        """
        tables.use(self.word_tables)
        empty = set(self.inputs) - set(filled_tables(cons[0]))
        read = {name for node in self.nodes for name in node.reads}

        def run_node(con: DuckDBPyConnection, node: Node) -> None:
            if all(any(name in empty for name in needed) for needed in node.needs):
                empty.update(node.makes)
                for name in read.intersection(node.makes) if node.is_kept else ():
                    _create(con, name, node.makes[name])
            elif node.kind == "parser":
                empty.update(run_parser(con, node, self.settings))
            elif node.stage:
                empty.update(run_stage(con, node, node.stage, 'create table "{}" as {}'.format))
            if node.scope == "view":
                con.execute(f'create view "{node.name}" with (defer_binding) as {node.sql}')

        run_side_by_side(self.nodes, cons, run_node)
        return [name for name in self.outputs if name not in empty]


def run_stage(con: DuckDBPyConnection, node: Node, stage: Stage, keep: Callable[[str, str], str]) -> set[str]:
    """Returns the names of the results that have no rows."""
    try:
        with guarded(con, "it" if node.origins else node.name, LIMITS.seconds if node.origins else None):
            return {name for name, count in evaluate(con, stage, keep, LIMITS).items() if not count}
    except EtlError as error:
        if not node.origins and memory.is_shortage(error.__context__):
            raise memory.shortage() from error
        raise NodeError(str(error), node.origins) from error


def filled_tables(con: DuckDBPyConnection) -> list[str]:
    query = "select table_name from duckdb_tables() where database_name = current_database() and estimated_size > 0"
    return [name for (name,) in con.execute(f"{query} and schema_name in ('main', 'derived')").fetchall()]


def derive_sessions(
    task: tuple[Work, list[str], dict[str, Stream]],
) -> Iterator[tuple[list[str], dict[str, Stream]]]:
    """A worker's task: the work, its sessions and their inputs. Yields the sessions with each output that has rows."""
    work, sessions, inputs = task
    with in_memory(threads="1", temp_directory="") as con:
        work.create_inputs(con)
        for name in list(inputs):
            bulk.insert_packed(con, quoted(name), inputs.pop(name))
        derived = {name: Stream.selected(con.sql(f'from "{name}"')) for name in work.run(con)}
    yield sessions, derived


def warm_up() -> None:
    """Load the parsers, in a worker that would otherwise wait."""
    for parser in pkgutil.iter_modules(import_module("etl.parse").__path__, "etl.parse."):
        getattr(import_module(parser.name), "warm_up", lambda: None)()


def run_parser(con: DuckDBPyConnection, node: Node, settings: Mapping[str, Any]) -> set[str]:
    """Returns the names of the relations that have no rows. A project's are in the temporary tables "new NAME"."""
    own_settings = {name: settings[name] for name in node.settings if name in settings}
    try:
        parsed = pkgutil.resolve_name(node.function)(con, own_settings)
    except Exception as error:
        if not node.origins or isinstance(error, EtlError | MemoryError):
            raise
        # A user's word table can be wrong in any way that its parser does not expect.
        raise NodeError(f"the {node.name} cannot use it: {type(error).__name__}: {error}", node.origins) from error
    empty = {name for name in node.makes if not parsed[name]}
    for name, columns in node.makes.items():
        rows = parsed[name]
        table, form = (name, "table") if node.scope == "session" else (f"new {name}", "or replace temp table")
        _create(con, table, columns, form)
        while rows:
            bulk.insert_packed(con, quoted(table), packed(columns, rows[:ROWS_AT_ONCE]))
            del rows[:ROWS_AT_ONCE]
    return empty


def _create(con: DuckDBPyConnection, name: str, columns: Columns, form: str = "table") -> None:
    parts = (f"{quoted(column)} {kind}" for column, kind in columns.items())
    con.execute(f'create {form} "{name}" ({", ".join(parts)})')
