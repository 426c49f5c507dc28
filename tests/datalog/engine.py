"""Rules compiled and run on the bare tables of pack/, without the built-in pack."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from etl.config import Config
from etl.engine.compile import compile_packs
from etl.engine.layout import lay_out
from etl.engine.packs import PackFile, pack_files
from etl.engine.sessions import run_stage
from etl.store.migrations import migrate
from etl.store.opening import in_memory

RELATIONS = [
    file._replace(is_builtin=True) for file in pack_files([Path(__file__).with_name("pack")]) if not file.is_builtin
]


def compilation(*rules, is_builtin=True):
    """Each rule is (datalog, confidence), and is named by its position. A fault in a built-in one raises."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "rules.toml")
        tables = (
            f'name = "r{n:02}"\nconfidence = {sure}\ndatalog = {json.dumps(text)}'
            for n, (text, sure) in enumerate(rules)
        )
        file.write_text("".join(f"[[rule]]\n{table}\n" for table in tables))
        return compile_packs(Config(file), [*RELATIONS, PackFile(str(file), "t", "module", is_builtin)])


def compiled(*rules):
    return compilation(*rules).graph


def derived(graph, actions=()):
    """A connection that holds the graph's facts. An action is (action_id, session_id, task_id, tool, seq)."""
    con = in_memory(threads="1")
    migrate(con, "a test")
    con.execute("create schema given")
    for name in ("actions", "messages"):
        columns = ", ".join(f"{column} {kind}" for column, kind in graph.declarations[name].sql_columns().items())
        con.execute(f"create table given.{name} ({columns})")
    if actions:
        rows = ", ".join(map(repr, actions))
        con.execute(f"insert into given.actions (action_id, session_id, task_id, tool, seq) values {rows}")
    lay_out(con, graph, [], {})
    for node in (node for node in graph.nodes if node.stage):
        run_stage(con, node, node.stage, 'insert into derived."{}" by name {}'.format)
    return con
