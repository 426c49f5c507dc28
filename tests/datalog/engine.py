"""Rules compiled and run on bare tables, without the built-in rules or a store."""

import duckdb

from etl.datalog.syntax import Source
from etl.declarations import builtin_declarations
from etl.rulebook.compile import rulebook_of
from etl.rulebook.modules import Module, RuleTable, WrittenRule

RELATIONS = {name: builtin_declarations()[name] for name in ("actions", "messages", "subagents")}


def compiled(*rules):
    """Each rule is (datalog, confidence), and is named by its position."""
    written = [
        WrittenRule(RuleTable(name=f"r{n:02}", confidence=sure, datalog=text), Source("t", text), "t", n, None)
        for n, (text, sure) in enumerate(rules)
    ]
    return rulebook_of([Module("t", written, [])], RELATIONS).program


def create(con, table, declaration):
    columns = ", ".join(f'"{name}" {kind}' for name, kind in declaration.sql_columns().items())
    con.execute(f"create table {table} ({columns})")


def derived(program, actions=()):
    """A connection that holds the program's facts. An action is (action_id, session_id, task_id, tool, seq)."""
    con = duckdb.connect(config={"threads": 1})
    for name, declaration in RELATIONS.items():
        create(con, name, declaration)
    if actions:
        rows = ", ".join(map(repr, actions))
        con.execute(f"insert into actions (action_id, session_id, task_id, tool, seq) values {rows}")
    program.run_session(con)
    con.execute("create schema derived")
    for name in program.session_predicates:
        con.execute(f"create view derived.{name} as from main.{name}")
    for name in program.whole_predicates:
        create(con, f"derived.{name}", program.predicates[name])
        con.execute(f"create view main.{name} as from derived.{name}")
    program.run_whole(con)
    return con
