import json

import pyarrow as pa
import pytest

from etl.read.codex.scripts import call_sites
from etl.read.patches import changed_files
from tests.agents import Codex, lines, patch, write
from tests.read.archive import Archive

TWO_FILES = patch(
    *("*** Update File: a.py", "@@ def total():", " keep", "-one", "+two", "@@", "-three"),
    *("*** Add File: lib/b.py", "+new"),
)
REJECTED = 'exec_command failed: CreateProcess { message: "Rejected(\\"policy forbids it\\")" }'


def calls():
    s = Codex(git={"branch": "main"})
    s.prompt("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nAdd a cart")
    s.item("message", role="user", content=[{"text": "<environment_context>\n</environment_context>"}])
    s.call("shell", {"command": ["bash", "-lc", "one"]}, json.dumps({"output": "no", "metadata": {"exit_code": 2}}))
    s.call("shell_command", {"command": "two", "workdir": "lib"}, "Exit code: 0\nWall time: 1 seconds\nOutput:\nyes")
    s.call("exec_command", {"cmd": "three"}, s.chunk("running with session ID 7", "first\n"))
    s.call("write_stdin", {"session_id": 7}, s.chunk("running with session ID 7", "second\n"))
    s.call("write_stdin", {"session_id": 7}, s.chunk("exited with code 1", "third"))
    s.call("exec_command", {"cmd": "four"}, REJECTED)
    s.run("git switch -c cart", "Switched to a new branch 'cart'")
    s.run("npm test", "Switched to a new branch 'fixture'")
    s.call("apply_patch", TWO_FILES, "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess.")
    heredoc = "applypatch << 'P'\n" + patch("*** Delete File: old.py") + "\nP"
    s.call("shell", {"command": ["bash", "-lc", heredoc]}, json.dumps({"output": "", "metadata": {"exit_code": 0}}))
    s.script(
        'const r = await Promise.all([tools.exec_command({cmd: "five"}), tools.exec_command({cmd: "six"})]);',
        "plain",
        json.dumps({"exit_code": 3, "output": "broken"}),
    )
    s.script('text(await tools.exec_command({cmd: "seven"}))', status="running with cell ID 4")
    s.call("wait", {"cell_id": "4"}, ["Script completed\nOutput:\n", json.dumps({"exit_code": 0, "output": "late"})])
    s.script('await tools.exec_command({cmd: "eight"})')
    s.event("item_completed", item={"type": "CommandExecution", "command": ["sh", "-c", "eight"], "exit_code": 8})
    loop = s.call("exec", "for (const cmd of all) await tools.exec_command({cmd})")
    for command in ("round1", "round2"):
        s.event("item_completed", item={"type": "CommandExecution", "command": ["sh", "-c", command], "exit_code": 0})
    s.answer(loop, ["Script completed\nOutput:\n"])
    s.script('await tools.exec_command({cmd: "nine"})', f"Script error:\n{REJECTED}", status="failed")
    s.call("exec_command", {"cmd": "ten"})
    s.event("turn_aborted", reason="interrupted")
    s.event("novelty")
    s.item("function_call", name=["misshapen"], arguments=3, call_id=4)
    s.say("Done.")
    return s


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return Archive(calls().save(tmp_path_factory.mktemp("codex")))


def test_every_generation_of_shell_call_has_its_ending(archive):
    assert archive.rows(
        "select command, outcome, exit_code, left(output, 18), is_status_hidden from actions"
        " where kind = 'shell' and not contains(coalesce(command, ''), ' ') order by seq"
    ) == [
        ("one", "error", 2, "no", False),
        ("two", "ok", 0, "yes", False),
        ("three", "error", 1, "first\nsecond\nthird", False),
        ("four", "denied", None, REJECTED[:18], False),
        ("five", "ok", None, "plain", True),
        ("six", "error", 3, "broken", False),
        ("seven", "ok", 0, "late", False),
        ("eight", "error", 8, "", False),
        ("round1", "ok", 0, "", False),
        ("round2", "ok", 0, "", False),
        ("nine", "denied", None, REJECTED[:18], False),
        ("ten", "interrupted", None, "", False),
    ]
    assert archive.column("select cwd from actions where command = 'two'") == ["/work/shop/lib"]


def test_a_patch_is_an_edit_of_each_file_and_one_call(archive):
    assert archive.rows(
        "select kind, relative_path, made_new_file, part_of is null, old_text, new_text"
        " from actions join action_hunks using (action_id) where outcome = 'ok' order by seq, position"
    ) == [
        ("edit", "a.py", False, True, "keep\none", "keep\ntwo"),
        ("edit", "a.py", False, True, "three", ""),
        ("write", "lib/b.py", True, False, "", "new"),
        ("edit", "old.py", False, False, "", ""),
    ]
    written = sum(record["payload"].get("type", "").endswith("_call") for record in calls().records)
    assert archive.column("select count(*) from actions where part_of is null") == [written]


def test_words_branch_and_unknown_records(archive):
    assert archive.column("select text from messages where author = 'human'") == ["Add a cart"]
    assert archive.column("select branch from local_sessions") == ["cart"]
    assert archive.rows("from unknown_records") == [("0.145.0", "event/novelty", 1)]


def test_bit_by_bit_and_packed_equal_at_once(archive, tmp_path):
    records, pieces = calls().records, Archive()
    for end in (*range(8, len(records), 9), len(records)):
        pieces.read(write(tmp_path / "rollout.jsonl", lines(records[:end])))
    (tmp_path / "rollout.jsonl").unlink()
    query = "select * exclude (file) from actions order by seq"
    assert pieces.rows(query) == archive.rows(query)
    packed = pa.compress(lines(records).encode(), "zstd", asbytes=True)
    for skipped_frame in (b"", b"\x50\x2a\x4d\x18\x04\0\0\0size"):
        (tmp_path / "rollout.jsonl.zst").write_bytes(skipped_frame + packed)
        assert Archive(tmp_path).rows(query) == archive.rows(query)


def test_copies_count_once(tmp_path):
    parent = Codex()
    parent.prompt("Add a cart")
    parent.run("ls")
    parent.say("Asking for help.")

    def subagent(start, of, depth):
        source = {"subagent": {"thread_spawn": {"parent_thread_id": of.id, "depth": depth}}}
        child = Codex(start, forked_from_id=of.id, source=source)
        child.replay(of)
        if depth == 2:  # It was given only the last turns.
            child.records[1:] = [record for record in child.records if record["type"] != "session_meta"]
        child.answer("call_spawn", "You are the newly spawned agent.")
        child.prompt(f"Look at level {depth}")
        child.say("Looked.")
        child.save(tmp_path)
        return child

    subagent(200, subagent(100, parent, 1), 2)
    fork = Codex(300, forked_from_id=parent.id)
    fork.replay(parent)
    fork.prompt("Try another way")
    fork.say("Tried.")
    fork.save(tmp_path)

    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
    paged = Codex(400, session_id=parent.id, source=source, subagent_history_start_ordinal=3)
    paged.event("turn_aborted", reason="interrupted")
    paged.item("message", role="assistant", content=[{"text": "Asking for help."}])
    usage = {"input_tokens": 1000, "cached_input_tokens": 800, "cache_write_input_tokens": 100, "output_tokens": 50}
    paged.add("token_usage_record", response_id="resp_1", usage=usage)
    paged.count()
    paged.records = [record | {"ordinal": number} for number, record in enumerate(paged.records)]
    paged.save(tmp_path)
    parent.save(tmp_path)

    archive = Archive(tmp_path)
    assert archive.rows(
        "select session_id, count(*), sum(input_tokens), sum(cache_write_tokens), sum(output_tokens)"
        " from responses group by 1 order by 1"
    ) == [(parent.id, 4, 400, 100, 200), (fork.id, 1, 100, 0, 50)]
    assert archive.rows("select session_id, command from actions") == [(parent.id, "ls")]
    assert archive.rows("select author, text from messages where kind <> 'text' order by ts") == [
        ("human", "Add a cart"),
        ("agent", "Look at level 1"),
        ("agent", "Look at level 2"),
        ("human", "Try another way"),
    ]


def test_a_review_is_no_prompt_and_a_rollback_is_a_rewind(tmp_path):
    s = Codex()
    for text in ("Keep this", "Take this back"):
        s.prompt(text)
        s.say("Done.")
    s.event("thread_rolled_back", num_turns=1)
    s.prompt("This instead")
    s.say("Done.")
    s.event("entered_review_mode", user_facing_hint="current changes")
    s.prompt("Review the current code changes.")
    assert Archive(s.save(tmp_path)).rows(
        "select text, is_rewound from messages where author = 'human' order by seq"
    ) == [
        ("Keep this", False),
        ("Take this back", True),
        ("This instead", False),
        ("/review current changes", False),
    ]


@pytest.mark.parametrize(
    ("script", "given"),
    [
        (r"""tools.run({"cmd": 'a\tb \u00e9 \ud83d\ude00', n: 3})""", {"cmd": "a\tb é 😀", "n": 3}),
        ('const cmd = "ls " + "-l", n = 2; tools.run({cmd, at: `${n}/${x}`})', {"cmd": "ls -l", "at": "2/${x}"}),
        ('const p = ["a", "b"].join("\\n"); /* tools.no() */ text("tools.no()", await tools.run(p))', "a\nb"),
        (r"tools.run(String.raw`a\b`)", r"a\b"),
        ("all.map(cmd => tools.run({cmd}))", {"cmd": None}),
    ],
)
def test_a_scripts_arguments_are_told_without_running_it(script, given):
    assert call_sites(script) == [("run", given)]


def test_a_moved_file_is_known_by_its_new_name():
    [file] = changed_files(patch("*** Update File: a.py", "*** Move to: b.py", "@@", "-x", "+y", "*** End of File"))
    assert file == {"path": "b.py", "moved_from": "a.py", "change": "update", "hunks": [{"old": "x", "new": "y"}]}
