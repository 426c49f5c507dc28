import json
import shutil
from datetime import UTC, datetime

import pytest

import etl
from etl.errors import EtlError
from etl.ledger import githook
from etl.ledger.authorship import wrote
from etl.ledger.reading import queued
from etl.store.paths import locate
from tests.secrets import SECRETS
from tests.transcripts import Transcript


@pytest.fixture
def db(tmp_path):
    return tmp_path / "the store's folder" / "facts.duckdb"


def test_commits_outside_sessions_are_linked_or_orphans_and_outlive_the_repository(repo, git, commit, db, cli):
    (repo / "etl").mkdir()
    (repo / "etl" / "__init__.py").write_text("raise SystemExit(1)")
    githook.install(repo, db)
    commit(repo, "Draft", notes="a")
    commit(repo, "Tidy up", "--amend", "--date", git(repo, "log", "--format=%aI").strip(), more="b")
    git(repo, "worktree", "add", repo.parent / "side")
    commit(repo.parent / "side", f"Round cents {SECRETS[0].text}\n\nTask-Id: shop-a2.1", price="c")
    waiting = "".join(file.read_text() for file in queued(locate(db)))
    assert "Round cents" in waiting and not any(part in waiting for part in SECRETS[0].parts)
    shutil.rmtree(repo)

    orphans = json.loads(cli("ledger", "list", "--orphans", "--json", "--db", db).stdout)
    assert [(one["message"], one["files"]) for one in orphans] == [("Tidy up", ["more.py", "notes.py"])]
    (entry,) = etl.ledger_entries(db=db)
    assert (entry.id, entry.epic_id, entry.files_created, entry.tokens_total) == (
        "shop-a2.1",
        "shop-a2",
        ["price.py"],
        0,
    )
    assert queued(locate(db)) == []


@pytest.mark.parametrize(
    "script",
    ["#!/bin/sh\necho ran > ran.txt\nexit 0\n", "#!/usr/bin/env python3\nopen('ran.txt', 'w')\n", "touch ran.txt"],
)
def test_an_existing_hook_keeps_running_and_comes_back(repo, git, commit, db, script):
    git(repo, "config", "core.hooksPath", "hooks")
    hook = repo / "hooks" / "post-commit"
    hook.parent.mkdir()
    hook.write_text(script)
    hook.chmod(0o755)
    githook.install(repo / "hooks", db)
    once = hook.read_text()
    githook.install(repo, db)
    assert hook.read_text() == once

    commit(repo, "Begin")
    assert (repo / "ran.txt").exists() and len(queued(locate(db))) == 1
    assert githook.remove(repo)
    assert [(file.name, file.read_text()) for file in hook.parent.iterdir()] == [("post-commit", script)]
    assert githook.remove(repo) is None


def test_a_store_that_cannot_be_written_does_not_disturb_a_commit(repo, git, commit, tmp_path):
    (tmp_path / "file").touch()
    githook.install(repo, tmp_path / "file" / "facts.duckdb")
    assert "Begin" in commit(repo, "Begin")
    githook.remove(repo)
    assert not (repo / ".git" / "hooks" / "post-commit").exists()
    with pytest.raises(EtlError, match="needs a repository"):
        githook.install(tmp_path, tmp_path / "facts.duckdb")


def test_a_repository_on_disk_adds_files_hashes_titles_and_blame(repo, git, commit, db, tmp_path, cli, monkeypatch):
    source = "def total(amount):\n    return round(amount * 100)\n\nCURRENCY = 'a person chose this'\n"
    session = Transcript(cwd=repo.as_posix(), start=datetime.now(UTC).replace(tzinfo=None).isoformat())
    session.wait(seconds=-30)
    session.prompt("Add a total")
    session.write("price.py", "def total(amount):\n    return int(amount * 100)\n")
    session.bash("git commit -am Begin", commit(repo, "Begin", price=source, made_by_script=""))
    session.prompt("Round the cents")
    session.bash("bd update shop-a2 --claim", "✓ Updated issue: shop-a2")
    session.edit("price.py", "int(amount * 100)", "round(amount * 100)")
    commit(repo, "Round cents", quiet="")
    session.bash("git commit -qam 'Round cents'")
    session.save(tmp_path / "projects")
    etl.run([tmp_path / "projects"], db=db)
    assert etl.ledger_entry("s1", db=db).commits[0].files == ["made_by_script.py", "price.py"]

    issue = {
        "id": "shop-a2",
        "title": "Exact cents",
        "dependencies": [{"type": "parent-child", "depends_on_id": "shop-e"}],
    }
    (repo / ".beads").mkdir()
    (repo / ".beads" / "issues.jsonl").write_text(f"<<<<<<< HEAD\n[]\n{json.dumps(issue)}\n")
    etl.run([tmp_path / "projects"], db=db)
    entry = etl.ledger_entry("shop-a2", db=db)
    assert (entry.title, entry.epic_id, entry.status) == ("Exact cents", "shop-e", "open")
    assert [(one.hash, one.files) for one in entry.commits] == [(git(repo, "rev-parse", "HEAD")[:7], ["quiet.py"])]

    monkeypatch.chdir(repo)
    assert [one.prompt for one in etl.blame("price.py", db=db).sources] == ["Round the cents", "Add a total"]
    assert etl.blame("price.py:1", db=db).sources[0].entry_id == "s1"
    assert "shop-a2  Exact cents" in cli("blame", "price.py:2", "--db", db).stdout
    assert "Not known: no recorded edit wrote this line" in cli("blame", "price.py:4", "--db", db).stdout
    assert not etl.blame("quiet.py", db=db).is_known
    assert "has lines 1 to 4" in cli("blame", "price.py:5", "--db", db, code=1).stderr
    assert etl.export_ledger(db=db).folders[0].path == repo / ".etl" / "ledger"

    monkeypatch.chdir(tmp_path)
    shutil.rmtree(repo)
    assert etl.ledger_entry("shop-a2", db=db) == entry
    assert etl.blame("price.py", db=db).is_known


FILE = ["def pick(items):", "    if not items:", "        return None", '    return max(items, key=len) or "none"']


@pytest.mark.parametrize(
    ("old", "new", "at", "expected"),
    [
        ("max(items)", "max(items, key=len)", 3, True),
        ("    return x", "    return max(items,key=len) or 'none'", 3, True),
        ("def pick(items):", "\n".join(FILE[:3]), 2, True),
        ("def pick(items):", "\n".join(FILE[:3]), 0, False),
        ("pass", "try:\n    return None\nfinally:", 2, False),
        ("things", "items", 1, False),
    ],
)
def test_a_line_is_credited_only_to_an_edit_that_wrote_it(old, new, at, expected):
    assert wrote(old, new, FILE, at) is expected
