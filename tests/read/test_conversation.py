"""Who said what, how each call ended, and which task and thread it belongs to."""

import json

import pytest

from tests.read.archive import Archive
from tests.transcripts import Transcript

SAID = {
    "typed": (lambda s: s.prompt("Use tabs"), ("human", "prompt", "Use tabs")),
    "beside a reminder": (
        lambda s: s.prompt("<system-reminder>Be brief</system-reminder>\nUse tabs"),
        ("human", "prompt", "Use tabs"),
    ),
    "a tag in backticks": (
        lambda s: s.prompt("Strip `<system-reminder>` to `</system-reminder>`"),
        ("human", "prompt", "Strip `<system-reminder>` to `</system-reminder>`"),
    ),
    "meta": (lambda s: s.prompt("Use tabs", isMeta=True), ("harness", "injected", "Use tabs")),
    "summary": (lambda s: s.prompt("So far", isCompactSummary=True), ("harness", "summary", "So far")),
    "notification": (
        lambda s: s.prompt("Done", origin={"kind": "task-notification"}),
        ("harness", "notification", "Done"),
    ),
    "slash command": (
        lambda s: s.prompt("<command-name>/review</command-name><command-args>cart</command-args>"),
        ("human", "command", "/review cart"),
    ),
    "shell line": (lambda s: s.prompt("<bash-input>ls</bash-input>"), ("human", "shell", "ls")),
    "queued": (
        lambda s: s.record("attachment", attachment={"type": "queued_command", "prompt": "Use tabs"}),
        ("human", "queued", "Use tabs"),
    ),
    "taken from the queue": (
        lambda s: [s.record("queue-operation", operation=step, content="Use tabs") for step in ("enqueue", "remove")],
        ("human", "queued", "Use tabs"),
    ),
    "rejection": (lambda s: s.reject("Bash", {"command": "rm x"}, "Keep it"), ("human", "rejection", "Keep it")),
    "answer": (lambda s: s.answer("Which?", "Tabs"), ("human", "answer", "Tabs")),
    "delegation": (lambda s: s.prompt("Look", isSidechain=True, agentId="a1"), ("agent", "delegation", "Look")),
    "subagent": (lambda s: s.say("Found", isSidechain=True, agentId="a1"), ("subagent", "text", "Found")),
    "api error": (lambda s: s.say("Overloaded", isApiErrorMessage=True), ("harness", "api_error", "Overloaded")),
}


def in_background(session, ending):
    session.tool("Bash", {"command": "make"}, "Started", details={"backgroundTaskId": "b1"})
    if ending:
        session.prompt(f"<task-notification><task-id>b1</task-id><status>{ending}</status></task-notification>")


ENDED = {
    "mentions an error": (lambda s: s.bash("grep Error log", "Error: disk"), "ok"),
    "fails": (lambda s: s.bash("make", "no rule", error=True), "error"),
    "refused": (lambda s: s.reject("Bash", {"command": "rm x"}), "denied"),
    "interrupted": (lambda s: s.tool("Bash", {"command": "make"}, details={"interrupted": True}), "interrupted"),
    "no result": (lambda s: s.call("Bash", {"command": "make"}), "pending"),
    "still in the background": (lambda s: in_background(s, None), "pending"),
    "failed in the background": (lambda s: in_background(s, "failed"), "error"),
    "ended in the background": (lambda s: in_background(s, "completed"), "ok"),
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conversation")
    for name, (build, _) in (SAID | ENDED).items():
        session = Transcript(name)
        build(session)
        session.save(folder)
    return Archive(folder)


@pytest.mark.parametrize("name", SAID)
def test_author(archive, name):
    assert archive.rows(f"select author, kind, text from messages where session_id = '{name}'") == [SAID[name][1]]


@pytest.mark.parametrize("name", ENDED)
def test_outcome(archive, name):
    assert archive.column(f"select outcome from actions where session_id = '{name}'") == [ENDED[name][1]]


def test_minimal_records(tmp_path):
    call = {"type": "tool_use", "name": "Bash", "input": {"command": "uptime"}}
    said = [("user", "Check the server"), ("assistant", [call]), ("assistant", [call])]
    records = [
        {"type": kind, "sessionId": "s", "timestamp": "2026-03-02T11:00:00+02:00", "message": {"content": content}}
        for kind, content in said
    ]
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, records)))
    archive = Archive(tmp_path)
    query = "select command, text, actions.ts::text, count(distinct action_id) from actions join tasks using (task_id)"
    assert archive.rows(f"{query} group by all") == [("uptime", "Check the server", "2026-03-02 09:00:00", 2)]
    assert archive.rows("from ingest_issues") == []


def test_a_subagent_stays_with_the_task_that_started_it(tmp_path):
    main, worker = Transcript(), Transcript(agent="a1", start="2026-03-02T09:00:04")
    main.prompt("Count the books")
    launch = main.tool("Agent", {"prompt": "Count", "subagent_type": "Explore"}, details={"agentId": "a1"})
    worker.prompt("Count")
    main.wait(seconds=30)
    main.prompt("<command-name>/cost</command-name>")
    main.prompt("Now the maps")
    main.bash("ls maps")
    worker.wait(minutes=5)
    worker.bash("ls books")
    main.save(tmp_path), worker.save(tmp_path)
    archive = Archive(tmp_path)
    assert archive.column("select text from tasks order by seq") == ["Count the books", "Now the maps"]
    assert archive.rows(
        "select command, text from actions join tasks using (task_id) where tool = 'Bash' order by 1"
    ) == [
        ("ls books", "Count the books"),
        ("ls maps", "Now the maps"),
    ]
    assert archive.rows("select thread, action_id, agent_type from subagents") == [("a1", launch, "Explore")]


def test_worktrees_are_one_project_and_a_title_alone_is_no_session(tmp_path):
    for name, cwd in [("a", "/work/shop"), ("b", "/work/shop/.claude/worktrees/cart")]:
        session = Transcript(name, cwd)
        session.prompt("Begin")
        session.save(tmp_path)
    stub = Transcript("stub")
    stub.record("ai-title", aiTitle="Nothing yet")
    stub.save(tmp_path)
    assert Archive(tmp_path).rows("select session_id, project from local_sessions order by 1") == [
        ("a", "/work/shop"),
        ("b", "/work/shop"),
    ]
