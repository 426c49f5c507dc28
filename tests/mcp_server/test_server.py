import json
import os
import subprocess
import sys
from functools import partial

import anyio
import pytest
from mcp import Client, StdioServerParameters

from etl.mcp_server import answers, server


def call(db, tool, **arguments):
    async def talk():
        async with Client(server.build(db)) as client:
            return await client.call_tool(tool, arguments)

    result = anyio.run(talk)
    return result.content[0].text if result.is_error else json.loads(result.content[0].text)


def test_a_session_over_stdio(own_example_db, home):
    subprocess.run(["git", "init", "-q", "kiosk"], check=True)
    command = [sys.executable, "-m", "etl", "mcp", "--db", str(own_example_db)]
    environment = {**os.environ, "CLAUDE_PROJECT_DIR": str(home / "kiosk")}

    async def talk():
        async with Client(StdioServerParameters(command=command[0], args=command[1:], env=environment)) as client:

            async def ask(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return json.loads(result.content[0].text)

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {"recall", "store", "feedback", "fix", "search", "ledger", "sql", "datalog"}
            stored = await ask("store", text="The receipt printer drops its link after an hour idle.", type="fact")
            assert (stored["source"], stored["project"]) == ("agent", str(home / "kiosk"))
            async with anyio.create_task_group() as together:
                together.start_soon(partial(ask, "feedback", key=stored["key"], verdict="helpful"))
                together.start_soon(partial(ask, "search", text="printer"))
            assert (await ask("sql", query="select helpful from knowledge_feedback"))["rows"] == [{"helpful": 1}]
            assert [row["key"] for row in (await ask("recall"))["rows"]] == [stored["key"]]
            assert (await ask("recall", query="receipt printers"))["rows"][0]["key"] == stored["key"]

            # DuckDB lets a writer in only when no other process has the file open.
            import duckdb

            duckdb.connect(str(own_example_db)).close()

    anyio.run(talk)


def test_recall_gives_inactive_entries_only_when_asked(example_db):
    def statuses(**more):
        return {row["status"] for row in call(example_db, "recall", limit=50, all_projects=True, **more)["rows"]}

    assert statuses() == {"active"}
    assert "candidate" in statuses(include_inactive=True)


def test_reading_tools(example_db):
    error = call(example_db, "sql", query="select error from fixes order by ts")["rows"][0]["error"]
    assert call(example_db, "fix", error=error)["rows"][0]["error"] == error
    assert "webhook" in call(example_db, "search", text="webhook")["rows"][0]["text"].lower()
    assert {"H": "tower"} in call(example_db, "datalog", query="host(H) :- connects_to_host(_, H). ?- host(H).")["rows"]
    work = call(example_db, "ledger", limit=2)
    assert (len(work["rows"]), work["truncated"]) == (2, True)
    assert "files_changed" in call(example_db, "ledger", id=work["rows"][0]["id"])["rows"][0]
    assert call(example_db, "ledger", text="webhook")["rows"]


@pytest.mark.parametrize(
    "query",
    [
        "select * from read_text('{home}/private.txt')",
        "select * from read_csv('{home}/private.txt')",
        "select * from glob('{home}/*')",
        "copy (select 1) to '{home}/out.csv'",
        "attach '{home}/out.duckdb'",
        "set enable_external_access = true",
        "delete from added.feedback",
    ],
)
def test_sql_reads_and_writes_no_file(example_db, home, query):
    (home / "private.txt").write_text("hush")
    refusal = call(example_db, "sql", query=query.format(home=home))
    assert isinstance(refusal, str)
    assert "hush" not in refusal
    assert [path.name for path in home.iterdir()] == ["private.txt"]


def test_answers_are_bounded(example_db):
    answer = call(example_db, "sql", query="select repeat('x', 9000) as text from range(1000000)", limit=10**9)
    assert answer["truncated"]
    assert len(json.dumps(answer)) < 25_000
    assert answer["rows"][0]["text"].endswith("…")


def test_a_long_query_is_stopped(example_db, monkeypatch):
    monkeypatch.setattr(server, "QUERY_SECONDS", 0.2)
    assert "0.2" in call(example_db, "sql", query="select sum(hash(i)) from range(10000000000000) as t(i)")


def test_a_call_that_waits_is_given_up(example_db, monkeypatch):
    monkeypatch.setattr(answers, "CALL_SECONDS", 0)
    assert "No answer within" in call(example_db, "search", text="webhook")


def test_errors_name_their_cause(example_db, home):
    assert "used_tool" in call(example_db, "datalog", query="used_tol(A, T)")
    assert "no-such-key" in call(example_db, "feedback", key="no-such-key", verdict="helpful")
    assert "etl run" in call(home / "absent.duckdb", "recall", query="anything")


def test_a_missing_extra_gets_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert ".[mcp]" in cli("mcp", code=1).stderr
