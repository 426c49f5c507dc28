import re
import subprocess
import sys

import pytest

from etl.config import load_config
from etl.engine.compile import compile_packs
from etl.engine.packs import pack_files
from tests.datalog.engine import RELATIONS


def rule(datalog, name="mine", confidence=0.8):
    return f"[[rule]]\nname = \"{name}\"\nabout = \"Mine.\"\nconfidence = {confidence}\ndatalog = '''\n{datalog}\n'''\n"


SLOW = rule("slow_call(Action, ToolName) :-\n    actions(action_id: Action, tool: ToolName).")


def graph_of(*folders):
    return compile_packs(load_config(), pack_files(folders)).graph


def compiled(folder, text, encoding="utf-8"):
    (folder / "mine.toml").write_bytes(text.encode(encoding))
    return graph_of(folder)


def test_an_undeclared_predicate_takes_names_and_types_from_its_clause(tmp_path):
    graph = compiled(tmp_path, SLOW)
    assert graph.predicates["slow_call"].columns == {"action": "action", "tool_name": "text"}
    assert (graph.rules[-1].tier, graph.rules[-1].scope) == ("inferred", "session")


def test_a_stored_graph_loads_without_the_compiler():
    script = "import sys, etl.engine.graph; print({'lark', 'pydantic', 'duckdb'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_an_error_points_into_the_file_however_it_was_saved(tmp_path, encoding, newline):
    text = (SLOW + rule("p(A) :-\n    comand(action: A).", "other")).replace("\n", newline)
    assert compiled(tmp_path, text, encoding).faults['rule "other"'].splitlines() == [
        f'{tmp_path / "mine.toml"}:15:5: no predicate "comand"; did you mean "command"?',
        "        comand(action: A).",
        "        ^",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[rule]\n", "not valid TOML"),
        (SLOW.replace("[[rule]]", "[[rules]]"), 'did you mean "rule"'),
        (SLOW.replace("[[rule]]", "[rule]"), r"under \[\[rule\]\]"),
        (SLOW.replace("confidence", "confidense"), 'mine.toml:1: a rule has no key "confidense"; did you mean'),
        (rule("p(1).", confidence=80), "confidence: Input should be less than or equal to 1"),
        (SLOW + SLOW, 'mine.toml:9: there is already a rule "mine" at .*mine.toml:1'),
        (rule(""), "there is no clause here"),
        (rule("?- used_tool(A, T)."), "a rule holds clauses only"),
        (rule("p() :- used_tool(_, _)."), "needs an argument"),
        (rule("facts(A) :- used_tool(A, _)."), '"facts" is a view of the store'),
        (rule("tasks(A) :- used_tool(A, _)."), '"tasks" is a relation'),
        (rule("lower(A) :- used_tool(A, _)."), '"lower" is a built-in'),
        (rule("myCall(A) :- used_tool(A, _)."), "lower case"),
        (rule("used_tool(A) :- actions(action_id: A)."), "takes 2 arguments"),
        (rule("used_tool(action: A) :- actions(action_id: A)."), 'the head lacks "tool"'),
        (rule("used_tool(A, N) :- actions(action_id: A, seq: N)."), "wrong type"),
        (rule("p(ts: A) :- used_tool(A, _)."), 'every fact has a "ts"'),
        (rule("p(A) :- used_tool(A, _). p(A) :- p(A, confidence: 1.0)."), "not settled during recursion"),
        ('[[predicate]]\nname = "used_tool"\nargs = { a = "text" }', '"used_tool" is already declared'),
    ],
)
def test_refusals(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    files = [*RELATIONS, *(file for file in pack_files([tmp_path]) if not file.is_builtin)]
    [fault] = compile_packs(load_config(), files).graph.left_out
    assert re.search(message, fault)


def test_a_folder_named_twice_is_read_once_and_hidden_files_not_at_all(tmp_path):
    (tmp_path / ".draft.toml").write_text("broken")
    assert compiled(tmp_path, SLOW) == graph_of(tmp_path, tmp_path / "mine.toml")
