import json
import re
import shutil
from pathlib import Path

import duckdb
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import etl
from etl.team.bundle import MANIFEST, SCHEMAS
from tests.team.people import LESSON, ask
from tests.transcripts import Transcript, store_of

PLACES = "prompt title reply thought command program output error old new written read todo plan refusal delegation"
PLACES += " description acceptance reason retry body"


def cells_of(bundle):
    """The text of each table, since Parquet's bytes are compressed."""
    return {file.parts[-3]: str(pq.ParquetFile(file).read().to_pylist()) for file in bundle.rglob("*.parquet")}


@pytest.fixture(scope="module")
def marked_db(tmp_path_factory):
    first = Transcript("first")
    first.prompt("Mend canary-prompt in docs/canary-prompt.txt")
    first.record("ai-title", aiTitle="About canary-title")
    first.respond([{"type": "thinking", "thinking": "canary-thought"}])
    first.say("I found canary-reply. The problem is canary-reply. The fix is canary-reply.")
    first.bash("./canary-program --flag canary-command", "canary-output")
    for _ in range(3):
        first.bash("make canary-retry", "Error: canary-error broke", error=True)
    first.edit("cart.py", "canary-old", "canary-new")
    first.write("tax.py", "canary-written")
    first.read("cart.py", "canary-read")
    first.tool("TodoWrite", {"todos": [{"content": "canary-todo", "status": "pending"}]})
    first.tool("ExitPlanMode", {"plan": "# canary-plan\n- Add canary-plan"})
    first.tool("Task", {"subagent_type": "Explore", "description": "canary-delegation", "prompt": "canary-delegation"})
    first.reject("Bash", {"command": "ls"}, "canary-refusal")

    second = Transcript("second", branch="feature/tax")
    second.prompt("Add canary-prompt")
    second.edit("tax.py", "a", "b")
    third = Transcript("third")
    third.prompt("Take up canary-prompt")
    third.bash('bd create "Tax" -d canary-description --acceptance canary-acceptance', "✓ Created issue: shop-b2")
    third.bash("bd update shop-b2 --status in_progress", "✓ Updated issue: shop-b2")
    third.bash('git commit -m "Add tax" -m canary-body', "[main 1a2b3c4] Add tax\n 1 file changed")
    third.bash("bd close shop-b2 --reason canary-reason", "✓ Closed shop-b2: canary-reason")
    fourth = Transcript("fourth")
    fourth.prompt("ok")
    fourth.bash('git commit -m "Release 2.1.0" -m "Adds canary-body to the cart."', "[main 2b3c4d5] Release 2.1.0")
    return store_of(tmp_path_factory.mktemp("marked"), first, second, third, fourth)


def test_text_leaves_only_when_asked_for(marked_db, tmp_path):
    etl.export_facts(tmp_path, db=marked_db, with_text=True)
    assert set(re.findall("canary-([a-z]+)", str(cells_of(tmp_path)))) == set(PLACES.split())

    etl.export_facts(tmp_path, db=marked_db)
    cells = cells_of(tmp_path)
    assert sorted(cells) == ["facts", "knowledge", "ledger", "sessions", "usage"]
    assert "canary" not in str(cells) + (tmp_path / MANIFEST).read_text()
    assert "cart.py" in cells["facts"]
    titles = pq.read_table(tmp_path / "ledger").to_pydict()
    assert dict(zip(titles["id"], titles["title"], strict=True)) == {
        "first": "first",
        "feature/tax": "feature/tax",
        "shop-b2": "Tax",
        "fourth": "Release 2.1.0",
    }


def test_no_text_of_the_corpus_is_in_its_bundle(corpus_db, tmp_path):
    """No value with six words in a row of a prompt, reply, command, edit or output, but for the titles of work."""
    etl.export_facts(tmp_path, db=corpus_db, with_knowledge=False)

    def texts(value):
        if isinstance(value, dict | list):
            return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
        return [value] if isinstance(value, str) and " " in value else []

    sent = {text for file in tmp_path.rglob("*.parquet") for text in texts(pq.ParquetFile(file).read().to_pylist())}
    named = ask(
        corpus_db,
        "select title from beads union select title from pull_request_seen union select subject from commit_seen",
    )
    titles = [" ".join(title.split()) for (title,) in named if title]
    own_words = (Path(__file__).parents[2] / "queries" / "ledger" / "work_outcomes.sql").read_text("utf-8")
    prose = {text for text in sent if len(text.split()) >= 6 and f"'{text}'" not in own_words}
    assert len(prose) > 50
    assert [text for text in prose if not any(title.startswith(text.rstrip("…")) for title in titles)] == []

    whole = ask(corpus_db, "select text from tasks union select title from sessions union select command from actions")
    runners = ask(corpus_db, "select distinct runner from test_run")
    assert sent & {text for (text,) in whole} <= {*titles, *(runner for (runner,) in runners)}


def test_a_dry_run_shows_what_would_leave_and_writes_nothing(cli, team, tmp_path):
    said = cli("export", "facts", "--out", tmp_path / "out", "--dry-run", "--db", team.ann).stdout
    assert all(part in said for part in (LESSON, "Cart total", "/home/ann/lab", "edited_file"))
    assert not (tmp_path / "out").exists()
    narrower = etl.export_facts(team.bundles / "ann", dry_run=True, db=team.ann, project=team.project)
    assert "replaces the folder's bundle for all projects" in narrower.warnings[0]
    assert LESSON not in cli("export", "facts", "--dry-run", "--no-knowledge", "--db", team.ann).stdout


def test_the_author_is_the_configured_user_and_the_scope_is_the_repository(team, tmp_path, config_file, monkeypatch):
    config_file.write_text('user = "Ann O\'Nym"')
    monkeypatch.chdir(team.top / "ann" / "shop")
    assert etl.export_facts(tmp_path, db=team.ann).projects == [team.project]
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    assert (manifest["version"], manifest["user"], manifest["project"]) == (1, "Ann O'Nym", team.project)
    assert "/home/ann/lab" not in str(cells_of(tmp_path))


def test_the_files_of_others_are_not_replaced(cli, team, tmp_path):
    taken = cli("export", "facts", "--out", team.bundles / "bo", "--db", team.ann, code=1)
    assert "the bundle of another store (of bo)" in taken.stderr
    (tmp_path / MANIFEST).write_text("{}")
    assert "no bundle's" in cli("export", "facts", "--out", tmp_path, "--db", team.ann, code=1).stderr
    assert "is a file" in cli("export", "facts", "--out", tmp_path / MANIFEST, "--db", team.ann, code=1).stderr
    cli("export", "facts", "--db", team.ann, code=2)


def test_bundles_in_one_folder_are_one_data_set(team, tmp_path):
    for name in ("ann", "bo"):
        shutil.copytree(team.bundles / name, tmp_path, dirs_exist_ok=True)
    query = f"select user, count(distinct store_id), round(sum(cost_usd), 8) from '{tmp_path}/usage/*/*.parquet'"
    costs = [ask(db, "select round(sum(cost_usd), 8) from usage")[0][0] for db in (team.ann, team.bo)]
    assert duckdb.connect().execute(f"{query} group by all order by all").fetchall() == [
        ("ann", 1, costs[0]),
        ("bo", 1, costs[1]),
    ]
    assert pyarrow.dataset.dataset(tmp_path / "sessions", partitioning="hive").count_rows() == 8


def test_the_manual_names_every_column():
    manual = (Path(__file__).parents[2] / "docs" / "teams.md").read_text("utf-8")
    for table, schema in SCHEMAS.items():
        [row] = re.findall(rf"^\| `{table}` \|.*\| (.*) \|$", manual, re.MULTILINE)
        assert {"user", "project", *re.findall(r"`(\w+)`", row)} == {column.name for column in schema}
