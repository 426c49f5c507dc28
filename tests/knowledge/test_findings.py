"""What single sessions yield. Each case is a session in a project of its own, and all share one store."""

import pytest

from etl.engine.updates import rehearse
from etl.store.reading import rows
from tests.transcripts import Transcript

NOTE = "The mailer drops attachments over ten megabytes."
KEY_ERROR = "FAILED tests/test_cart.py::test_total - KeyError: 'currency'\n=== 1 failed in 0.1s ==="
PASSED = "=== 1 passed in 0.1s ==="
TYPE_ERROR = "src/cart.ts(4,9): error TS2304: Cannot find name 'totl'."


def memory(tool="mcp__swarm__semantic-memory_store", error=False, output="stored", **fields):
    return lambda t: t.tool(tool, {"information": NOTE, **fields}, output, error)


def fix(before=None, failing="pytest", passing="pytest", error=KEY_ERROR, output=PASSED, edit=True):
    def steps(t):
        if before:
            t.edit(before, "a = 1", "a = 2")
        t.bash(failing, error, error="|" not in failing)
        if edit:
            t.edit("src/cart.py", 'row["currency"]', 'row.get("currency", "EUR")')
        t.bash(passing, output)

    return steps


def changes(command, error, *texts):
    def steps(t):
        t.bash(command, error, error=True)
        for number, text in enumerate(texts):
            t.edit(f"conf/part{number}.toml", "", text)
        t.bash(command, "done")

    return steps


NOTES = {
    "comment": (lambda t: t.bash(f'bd comments add sh-1 "LEARNED: {NOTE}"'), "learned"),
    "short form": (lambda t: t.bash(f"cd x && bd comment sh-1 --author me 'FACT: {NOTE}' --json"), "fact"),
    "heredoc": (lambda t: t.bash(f"bd comments add sh-1 \"$(cat <<'EOF'\nDECISION: {NOTE}\nEOF\n)\""), "decision"),
    "bd remember": (lambda t: t.bash(f'bd remember "{NOTE}" --key mail'), "learned"),
    "later command failed": (
        lambda t: t.bash(f'bd comment sh-1 "PATTERN: {NOTE}" && false', "Comment added to sh-1", error=True),
        "pattern",
    ),
    "prose": (lambda t: t.say(f"Done.\n\n- **INVESTIGATION:** {NOTE}\n- Tidied up"), "investigation"),
    "wrapped prose": (lambda t: t.prompt("Thanks. FACT: " + NOTE.replace(" over", "\nover") + "\n\nGo on"), "fact"),
    "memory tool": (memory(type="decision", tags="Mail, size limits", metadata={"bead_id": "sh-4"}), "decision"),
    "memory lane": (memory("memory_lane_store", type="gap", entities=[{"type": "feature", "slug": "mail"}]), "learned"),
    "metadata as text": (memory(metadata="free text", tags=["a"]), "learned"),
}
NOTHING = {
    "failed comment": lambda t: t.bash(f'bd comments add sh-1 "LEARNED: {NOTE}"', "no such issue", error=True),
    "masked failure": lambda t: t.bash(f'bd comment sh-1 "LEARNED: {NOTE}" | cat', "Error: no such issue"),
    "denied comment": lambda t: t.reject("Bash", {"command": f'bd comments add sh-1 "LEARNED: {NOTE}"'}),
    "plain comment": lambda t: t.bash('bd comments add sh-1 "Started on this"'),
    "quoted command": lambda t: t.bash(f"echo 'bd comments add sh-1 \"LEARNED: {NOTE}\"'"),
    "code block": lambda t: t.say(f"Like so:\n```\nLEARNED: {NOTE}\n```"),
    "template": lambda t: t.prompt("Log as:\nLEARNED: <what you found>\nFACT: ..."),
    "tool output": lambda t: t.bash("cat notes", f"LEARNED: {NOTE}"),
    "failed memory call": memory(error=True),
    "refused memory call": memory(output='{"success": false, "error": "no embedding model"}'),
    "our own server": memory("mcp__transcript-facts__store"),
    "no idea": lambda t: t.answer("Which queue should the mailer use?", "No idea"),
    "asks back": lambda t: t.answer("Which queue should the mailer use?", "What are the options?"),
    "one-off": lambda t: t.answer("Should I commit the changes?", "Yes"),
    "flaky": fix(edit=False),
    "another command passed": fix(passing="pytest tests/test_other.py"),
    "pass behind a pipe": fix(failing="make build | tail", passing="make build | tail", error=TYPE_ERROR, output=""),
    "silenced check": changes("make ci", "Error: job 'lint' failed", "continue-on-error: true"),
    "unrelated edits": changes("git push", "fatal: The current branch a has no upstream branch.", "a = 1"),
    "errand": lambda t: t.answer("The upload to the mirror failed. How to handle?", "Delete the lock file"),
    "own slip": fix("src/cart.py", "tsc", "tsc", TYPE_ERROR, ""),
}
OTHERS = {
    "answer": lambda t: t.answer("Which queue should the mailer use?", "Postgres (Recommended)"),
    "vague answer": lambda t: t.answer("Which approach?", "Hybrid"),
    "fix": fix(),
    "piped fix": fix(failing="pytest -q 2>&1 | tail -5", passing="pytest 2>&1 | tail -20"),
    "many changes": changes(
        "make run", "RuntimeError: no signing_key is set", "a = 1", "signing_key = 'dev'", "b = 2", "c = 3"
    ),
    "own failing test": fix("src/cart.py"),
    "two notes": lambda t: t.bash(f'bd comments add sh-1 "FACT: {NOTE}\nPATTERN: Zip reports before sending."'),
    "long note": lambda t: t.say("LEARNED: " + " ".join(f"Shard {n} keeps its own clock." for n in range(40))),
    "japanese": lambda t: t.say("LEARNED: キャッシュは毎晩消去される。"),
    "tags": lambda t: t.say("FACT: The author's latest SQL runs an N+1 loop (see JWT)."),
}
CASES = {name: steps for name, (steps, _) in NOTES.items()} | NOTHING | OTHERS


@pytest.fixture(scope="module")
def con():
    records = []
    for number, (name, steps) in enumerate(CASES.items()):
        transcript = Transcript(f"s{number}", cwd=f"/{name}")
        transcript.prompt("Look at the mailer")
        steps(transcript)
        records += transcript.records
    return rehearse(records)


@pytest.fixture(scope="module")
def found(con):
    entries = rows(con, "select * from knowledge order by type")
    return {name: [entry for entry in entries if entry["project"] == f"/{name}"] for name in CASES}


@pytest.mark.parametrize("name", NOTES)
def test_an_explicit_note_is_active(found, name):
    [entry] = found[name]
    assert (entry["content"], entry["type"], entry["status"]) == (NOTE, NOTES[name][1], "active")
    assert entry["key"].startswith(f"{entry['type']}-mailer-drops-attachments")


@pytest.mark.parametrize("name", NOTHING)
def test_near_misses_leave_nothing(found, name):
    assert found[name] == []


def test_notes_keep_what_came_with_them(found):
    assert (found["comment"][0]["bead"], found["comment"][0]["source"]) == ("sh-1", "agent")
    assert (found["wrapped prose"][0]["bead"], found["wrapped prose"][0]["source"]) == ("", "user")
    assert found["memory tool"][0]["tags"] == ["mail", "size-limits"]
    assert found["memory tool"][0]["bead"] == "sh-4"
    assert (found["memory lane"][0]["kind"], found["memory lane"][0]["entities"]) == ("gap", ["feature:mail"])
    assert [entry["content"] for entry in found["two notes"]] == [NOTE, "Zip reports before sending."]
    assert found["japanese"][0]["content"] == "キャッシュは毎晩消去される。"


def test_a_long_note_ends_with_a_whole_sentence(found):
    [entry] = found["long note"]
    assert 560 < len(entry["content"]) <= 600
    assert entry["content"].endswith("own clock.")


def test_tags_come_from_whole_words(found):
    assert found["tags"][0]["tags"] == ["auth", "database", "performance"]
    assert found["comment"][0]["tags"] == []


def test_an_answer_is_a_composed_decision(found):
    [entry] = found["answer"]
    assert entry["content"] == "Which queue should the mailer use? Decided: Postgres."
    assert [entry[field] for field in ("type", "basis", "source", "status")] == [
        "decision",
        "composed",
        "user",
        "active",
    ]
    assert found["vague answer"][0]["status"] == "candidate"


@pytest.mark.parametrize("name", ["fix", "piped fix"])
def test_a_proven_fix_has_the_error_the_change_and_the_proof(found, name):
    [entry] = found[name]
    assert (entry["status"], entry["basis"], entry["kind"]) == ("active", "composed", "correction")
    assert "KeyError: 'currency'" in entry["content"]
    assert 'passed after changing `row["currency"]` to `row.get("currency", "EUR")` in src/cart.py' in entry["content"]


def test_among_many_changes_the_one_that_the_error_asks_for_is_quoted(found):
    [entry] = found["many changes"]
    assert entry["content"].endswith("after adding `signing_key = 'dev'` to conf/part1.toml, one of 4 changes.")
    assert entry["status"] == "active"


def test_the_agents_own_mistakes_are_fixes_but_not_knowledge(con, found):
    assert [entry["status"] for entry in found["own failing test"]] == ["candidate"]
    assert con.execute("select files from fixes where project = '/own slip'").fetchall() == [(["src/cart.py"],)]


def test_keys_are_unique_across_projects(con):
    assert con.execute("select count(*) - count(distinct key) from knowledge").fetchone() == (0,)
