"""Calls are decoded once, in the reader, and nothing else knows a client's names."""

import lzma
import re
import tomllib
from pathlib import Path

import duckdb
import pytest

import etl
from etl.resources import DATA
from tests.read.archive import Archive
from tests.transcripts import Transcript

CLAUDES_NAMES = re.compile(
    r"old_string|new_string|new_source\b|file_path|notebook_path|subagent_type|tool_use|mcp__|tool_input|tool_response"
    r"|toolUse|sessionId|parentUuid|leafUuid|git(Branch|Operation)|is(Meta|Sidechain|Nested)|(custom|ai)Title|prNumber"
    r"|taskId|[cC]ostUSD|modelUsage|[a-z]Tokens|hasUnknownModelCost|File created succ|Implement the following"
    r"|Todo(Write|Read)|Task(Create|Update)|PlanMode|AskUser|(Multi|Notebook)Edit|Web(Fetch|Search)"
    r"""|['"](Bash|PowerShell|Edit|Write|Grep|Glob)(['"](?!s )|[|])"""
    r"|\b(input|result) ->>? '(\$\.)?(command|plan|url|prompt)"
)


def test_only_its_reader_knows_claude_codes_names():
    """Migrations are of stores that held nothing else, and a rule's examples are transcripts."""
    found = []
    for top, suffixes in (("etl", "py"), ("queries", "sql"), ("rules", "toml")):
        for file in (DATA / top).rglob(f"*.{suffixes}"):
            text = file.read_text("utf-8")
            if top == "rules" and (rules := tomllib.loads(text).get("rule")):
                text = "\n".join(rule.get(key, "") for rule in rules for key in ("about", "datalog", "sql"))
            if not (file.parent / "reader.py").exists():
                found += [(file.name, name[0]) for name in CLAUDES_NAMES.finditer(text)]
    assert found == []


def test_every_form_of_edit_gives_hunks(tmp_path):
    session = Transcript()
    session.edit("a.py", "one", "")
    session.write("b.py", "two")
    edits = [{"old_string": "a", "new_string": "b"}, "junk", {"old_string": "c", "new_string": "d"}]
    session.tool("MultiEdit", {"file_path": "/c.py", "edits": edits})
    session.tool("NotebookEdit", {"notebook_path": "/d.ipynb", "new_source": "three"})
    session.tool("Edit", "no object")
    session.tool("mcp__wiki__save", {"content": "no edit"})
    hunks = "select position, old_text, new_text from action_hunks join actions using (action_id) order by seq, 1"
    archive = Archive(session.save(tmp_path))
    assert archive.rows(hunks) == [
        (1, "one", ""), (1, "", "two"), (1, "a", "b"), (2, "c", "d"), (1, "", "three"), (1, "", "")
    ]  # fmt: skip
    assert not archive.rows("from archived.calls where regexp_matches(decoded::text, 'one|two|three')")


def test_todos_plans_and_questions(tmp_path):
    session = Transcript()
    session.tool("TodoWrite", {"todos": [{"content": "Add tests", "status": "pending"}, 7]})
    session.tool("TaskCreate", {"subject": "Ship"}, "Task #3 created successfully: Ship")
    session.tool("TaskUpdate", {"taskId": 3, "status": "completed"}, "Updated task #3")
    session.tool("ExitPlanMode", {"plan": "# Cache"})
    options = [{"label": "Redis", "description": "Shared"}]
    asked = [{"question": "Which?", "header": "Cache", "options": options}, {"question": "Why?"}]
    session.tool("AskUserQuestion", {"questions": asked})
    archive = Archive(session.save(tmp_path))
    assert archive.rows("select * exclude (action_id, session_id) from action_todos order by all") == [
        ("3", "Ship", "pending", False), ("3", None, "completed", False), (None, "Add tests", "pending", True)
    ]  # fmt: skip
    assert archive.column("select text from action_plans") == ["# Cache"]
    assert archive.rows("select question, header, label, meaning from action_options order by all") == [
        ("Which?", "Cache", "Redis", "Shared"), ("Why?", None, None, None)
    ]  # fmt: skip


def test_what_is_decoded_is_redacted_scrubbed_and_forgotten(tmp_path, monkeypatch):
    secret = "ghp" + "_" + "aB3dE6" * 6
    session, db = Transcript(), tmp_path / "facts.duckdb"
    session.prompt("Plan it")
    for text in (f"Use {secret}", "Use LATER", "Call Zanzibar"):
        session.tool("TodoWrite", {"todos": [{"content": text, "status": "pending"}]})
    session.edit("a.py", "old", "new")
    file = session.save(tmp_path / "projects")
    etl.run(file, db)
    with duckdb.connect(db) as con:
        con.execute("update archived.calls set decoded = replace(decoded::text, 'LATER', ?)", [secret])
    monkeypatch.setattr(etl.read.redact, "VERSION", etl.read.redact.VERSION + 1)
    etl.forget(matching="Zanzibar", db=db)
    with etl.connect(db) as con:
        assert con.execute("select text from action_todos").fetchall() == [("Use [redacted:github-token]",)] * 2
        assert con.execute("select old_text, new_text from action_hunks").fetchall() == [("old", "new")]
    assert not re.search(f"{secret}|Zanzibar".encode(), db.read_bytes())


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    db = tmp_path_factory.mktemp("format-1") / "facts.duckdb"
    db.write_bytes(lzma.decompress((Path(__file__).parent.parent / "store/formats/1.duckdb.xz").read_bytes()))
    with duckdb.connect(db) as con:  # The examples have no todo list.
        con.execute(
            "update archived.calls set tool = 'TodoWrite', kind = 'todo', input = ?"
            " where action_id = (select min(action_id) from archived.calls where kind = 'read')",
            ['{"todos": [{"content": "Ship", "status": "pending"}]}'],
        )
    return db


@pytest.mark.slow
def test_todos_of_format_1_are_decoded(migrated):
    with etl.connect(migrated) as con:
        assert con.execute("select text, status from todo").fetchall() == [("Ship", "pending")]


@pytest.mark.parametrize(
    "query",
    [
        "from action_hunks",
        "from action_plans",
        "from action_options",
        "select session_id, title, harness from sessions",
        "select action_id, command, was_started, made_new_file, shell_dialect, given_url, delegated_to from actions",
    ],
)
@pytest.mark.slow
def test_a_store_of_format_1_gets_the_same_rows_without_its_transcripts(migrated, example_db, query):
    with etl.connect(migrated) as old, etl.connect(example_db) as new:
        rows = old.execute(f"from ({query}) order by all").fetchall()
        # The examples have gained calls since that store was made.
        earlier, all_calls = (set(con.execute("select action_id from actions").fetchall()) for con in (old, new))
        fresh = new.execute(f"from ({query}) order by all").fetchall()
        assert rows and rows == [row for row in fresh if row[:1] not in all_calls - earlier]
