"""An SDK stream, such as Cowork's audit.jsonl, is a second copy of a session, or its only one."""

import json
from pathlib import Path

import pytest

from etl.config import load_config
from etl.read.claude_code import records
from etl.read.sources import default_roots, scan
from tests.read.archive import Archive
from tests.transcripts import Transcript


@pytest.fixture
def session():
    session = Transcript()
    session.prompt("Sum the receipts")
    session.bash("ls", "jan.csv")
    session.say("It is 410")
    return session


def save_stream(session, folder, outer="s1", sent_as="u_s1_1"):
    """The app logs the prompt, the client starts and echoes it, and the rest follows."""
    lines = [
        {name: record[name] for name in ("type", "uuid", "message")}
        | {"session_id": "s1", "parent_tool_use_id": None, "_audit_timestamp": record["timestamp"][:-4] + "250Z"}
        for record in session.records
    ]
    start = {"type": "system", "subtype": "init", "session_id": "s1", "cwd": session.cwd}
    sent = lines[0] | {"session_id": outer, "uuid": sent_as}
    lines = [sent, start, lines[0] | {"isReplay": True}, *lines[1:], {"type": "result", "session_id": "s1"}]
    (folder / "audit.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder / "audit.jsonl"


@pytest.mark.parametrize("ids", [{}, {"outer": "app"}, {"sent_as": "other"}])
def test_a_stream_stands_in_until_the_transcript_comes(tmp_path, session, ids):
    stream, transcript = save_stream(session, tmp_path, **ids), session.save(tmp_path)
    archive = Archive(stream)
    assert archive.rows("select session_id, cwd, title from local_sessions") == [
        ("s1", "/work/shop", "Sum the receipts")
    ]
    assert archive.column("select text from messages order by seq") == ["Sum the receipts", "It is 410"]
    assert archive.rows("select count(ts), sum(output_tokens) from responses") == [(2, 40)]
    assert not archive.rows("from unknown_records")
    alone = Archive(transcript).contents()
    assert archive.read(transcript).contents() == alone
    assert Archive(tmp_path).contents() == alone


def test_a_stream_that_was_read_under_its_file_name_moves_to_its_session(tmp_path, session, monkeypatch):
    stream = save_stream(session, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(records, "as_transcript_record", lambda sink, record: record)
        archive = Archive(stream)
    assert archive.column("select session_id from local_sessions") == ["audit"]
    archive.con.execute("update archived.sources set reader_version = 1")
    assert archive.read(stream).contents() == Archive(stream).contents()
    assert archive.column("select distinct session_id from archived.messages") == ["s1"]


@pytest.mark.parametrize("data", ["Library/Application Support", ".config", "", "Packages/Claude_x/LocalCache/Roaming"])
def test_coworks_transcripts_are_found_and_its_users_files_are_not(data):
    account = Path.home() / data / "Claude/local-agent-mode-sessions/org/account"
    wanted = ["local_1/audit.jsonl", "local_1/.claude/projects/-a/s.jsonl", "agent/local_2/audit.jsonl"]
    for name in [*wanted, "local_1/outputs/rows.jsonl", "local_1/.claude/debug/log.jsonl", "rpm/plugin/cases.jsonl"]:
        (account / name).parent.mkdir(parents=True, exist_ok=True)
        (account / name).touch()
    assert set(map(Path, scan(default_roots(load_config()))[0])) == {(account / name).resolve() for name in wanted}
