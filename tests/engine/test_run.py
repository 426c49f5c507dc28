"""`etl run`, and the commands that look at what it stored."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import etl
from etl.engine import batches, resolve, updates
from etl.resources import DATA
from tests.transcripts import Transcript

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "projects"
DERIVED = (
    "select * from facts",
    "select * from ledger",
    "select * exclude (file) from usage",
    "select type, content, status, confidence, project from knowledge",
)


def derived(db):
    with etl.connect(db) as con:
        return [con.execute(f"select t::text from ({sql}) as t order by all").fetchall() for sql in DERIVED]


@pytest.mark.slow
def test_workers_and_batches_change_nothing(example_db, tmp_path, monkeypatch):
    monkeypatch.setattr(updates, "TASK_BYTES", 30_000)
    monkeypatch.setattr(resolve, "ROWS_AT_ONCE", 200)
    monkeypatch.setattr(batches, "SMALLEST_SHARED_BATCH", 1)
    monkeypatch.setattr(batches, "LARGEST_BATCH", 30)
    etl.run(EXAMPLES, tmp_path / "facts.duckdb", workers=2)
    assert derived(tmp_path / "facts.duckdb") == derived(example_db)


def test_runs_bit_by_bit_equal_one_and_outlive_the_transcripts(example_db, tmp_path):
    folder, db = shutil.copytree(EXAMPLES, tmp_path / "projects"), tmp_path / "facts.duckdb"
    contents = {file: file.read_bytes() for file in sorted(folder.rglob("*.jsonl"))}
    for share in (0.3, 0.7, 1):
        for number, (file, data) in enumerate(contents.items()):
            file.write_bytes(data[: int(len(data) * share ** (number % 3))])
        etl.run(folder, db)
    assert derived(db) == derived(example_db)

    shutil.rmtree(folder)
    folder.mkdir()
    assert "found no transcripts" in " ".join(etl.run(folder, db).warnings)
    assert derived(db) == derived(example_db)
    assert etl.status(db)["files"]["missing"] == len(contents)


def test_a_run_with_nothing_new_does_not_open_the_store(tmp_path, home):
    session = Transcript()
    session.prompt("Begin")
    session.save(home / ".claude" / "projects")
    assert etl.run().files_read == 1
    script = "import etl, sys; assert etl.run().totals['sessions'] == 1; assert 'duckdb' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_finding_nothing_is_an_error_that_makes_no_store(cli, home):
    assert "found no transcripts" in cli("run", code=1).output
    assert list(home.iterdir()) == []


def test_a_path_that_is_not_there_is_named(cli, own_example_db, tmp_path):
    assert "there is nothing at" in cli("run", tmp_path / "gone", "--db", own_example_db).stderr


def test_roots_come_from_the_config_else_from_each_client(config_file, home, monkeypatch):
    from etl.config import load_config
    from etl.read.sources import default_roots

    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    expected = [home / name / "projects" for name in ("work", ".claude", ".config/claude")]
    others = [home / ".codex/sessions", home / ".gemini/tmp", home / ".local/share/opencode/opencode.db"]
    assert default_roots(load_config()) == expected + others
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(home / "moved"))
    monkeypatch.setenv("OPENCODE_DB", str(home / "own.db"))
    (home / "moved/archived_sessions").mkdir(parents=True)
    config_file.write_text('clients = ["codex", "gemini-cli", "opencode"]')
    moved = [home / "moved" / name for name in ("sessions", "archived_sessions", ".gemini/tmp")]
    assert default_roots(load_config()) == [*moved, home / "own.db"]
    config_file.write_text('clients = ["gemini"]')
    with pytest.raises(etl.EtlError, match='no client "gemini"; choose from claude-code, codex'):
        default_roots(load_config())
    config_file.write_bytes('roots = ["~/böoks"]\r\n'.encode("utf-16"))
    assert default_roots(load_config()) == [home / "böoks"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("root = []", 'did you mean "roots"'), ("roots = 3", "list of paths"), ("roots = [", "not valid TOML")],
)
def test_a_mistake_in_the_config_is_named(cli, config_file, text, reason):
    config_file.write_text(text)
    assert reason in cli("run", code=1).output


def test_status_shows_losses_and_unknown_records(cli, own_example_db, tmp_path):
    session = Transcript()
    session.prompt("Begin")
    session.record("hologram")
    file = session.save(tmp_path)
    file.write_text(session.text() + "torn\n")
    assert "etl status" in cli("run", file, "--db", own_example_db).stderr
    said = cli("status", "--db", own_example_db).stdout
    assert "bad_json" in said
    assert "hologram" in said


def test_sql_on_standard_input_may_be_utf_16(cli, example_db):
    result = cli("sql", "-", "--format", "csv", "--db", example_db, input="select 1 as one".encode("utf-16"))
    assert result.stdout == "one\n1\n"


@pytest.mark.parametrize("sql", ["drop table facts", "select 1; select 2", "copy facts to 'out.csv'", "selec 1"])
def test_sql_only_reads(cli, example_db, home, sql):
    assert cli("sql", sql, "--db", example_db, code=1).output.startswith("Error:")
    assert list(home.iterdir()) == []


def test_show_prints_a_session_from_the_archive(cli, example_db):
    query = "select session_id, text, command from tasks join actions using (session_id, task_id) where tool = 'Bash'"
    row = json.loads(cli("sql", f"{query} order by all limit 1", "--json", "--db", example_db).stdout)[0]
    for format in ("table", "markdown"):
        said = cli("show", row["session_id"][:8], "--format", format, "--db", example_db).stdout
        assert row["text"][:20] in said
        assert row["command"] in said


@pytest.mark.slow
def test_an_append_does_not_import_pydantic(home):
    folder = shutil.copytree(DATA / "examples" / "projects", home / "projects")
    file = max(folder.glob("*/*.jsonl"), key=lambda path: path.stat().st_size)
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(lines[: len(lines) // 2]))
    etl.run(folder, db=home / "facts.duckdb")
    file.write_bytes(b"".join(lines))
    command = [sys.executable, "-X", "importtime", "-m", "etl", "run", folder, "--db", home / "facts.duckdb"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Read ")
    assert "pydantic" not in done.stderr
