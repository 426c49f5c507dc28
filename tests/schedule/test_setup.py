"""`etl setup`, and what `etl status` says of its parts. It is in this folder for the stand-in schedulers."""

import json
import os
import pty
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import etl
from etl.automation import Survey
from etl.hooks.settings import EVENTS
from etl.schedule.job import nightly_job
from etl.schedule.schedulers import SCHEDULERS
from etl.store.paths import locate
from tests.transcripts import Transcript

SETTINGS = {"model": "opus", "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}
SERVERS = {"numStartups": 3, "mcpServers": {"docs": {"command": "docs-server"}}, "projects": {"/shop": {"é": 1}}}
CRONTAB = "0 1 * * * backup\n"


@pytest.fixture
def files(home):
    """A user's own settings, servers and cron jobs."""
    (home / "no-systemd").touch()
    (home / ".claude").mkdir()
    found = home / ".claude/settings.json", home / ".claude.json", home / "crontab"
    texts = (json.dumps(value, indent=2, ensure_ascii=False) + "\n" for value in (SETTINGS, SERVERS))
    for file, text in zip(found, [*texts, CRONTAB], strict=True):
        file.write_text(text, "utf-8")
    return found


def contents(files):
    return [file.read_bytes() for file in files]


def states(db=None):
    return {part.name: part.state for part in Survey(locate(db)).parts()}


def all_are(state):
    return dict.fromkeys(("Hooks", "MCP server", "Nightly run"), state)


def replace_in(files, old, new):
    for file in files:
        file.write_text(file.read_text("utf-8").replace(str(old), str(new)), "utf-8")


def save_session(home):
    session = Transcript()
    session.prompt("Raise the shipping fee")
    session.edit("fees.py", "4", "5")
    session.save(home / ".claude/projects")


def test_a_first_setup_loads_installs_and_is_undone(cli, files, home):
    save_session(home)
    before = contents(files)
    said = cli("setup", "--yes").stdout
    assert "1 session," in said and "From 2026-03-02 to 2026-03-02: 1 piece of work" in said
    assert all(str(file) in said for file in files[:2])
    assert {part["name"]: part["state"] for part in etl.status()["automation"]} == all_are("working")
    entry = json.loads(files[1].read_text())["mcpServers"]["transcript-facts"]
    assert [entry["command"], *entry["args"]] == [sys.executable, "-P", "-m", "etl", "mcp", "--db", str(locate().db)]

    installed = contents(files)
    assert "Done" not in cli("setup", "--yes").stdout
    assert cli("setup", "--remove", "--dry-run").stdout.count("Would be removed") == 3
    assert contents(files) == installed
    cli("setup", "--remove")
    assert contents(files) == before
    assert locate().db.exists()


def test_a_dry_run_writes_nothing(cli, files, home):
    save_session(home)
    before = contents(files), set(home.rglob("*"))
    said = cli("setup", "--dry-run", "--yes").stdout
    assert "Would read what is new among 1 file" in said and said.count("This adds") == 3
    assert (contents(files), set(home.rglob("*"))) == before


def test_without_a_terminal_or_a_history_nothing_is_installed(cli, files):
    said = cli("setup", input="y\ny\ny\n").stdout
    assert "Found no transcripts" in said and "--yes" in said
    assert states() == all_are("absent")


def test_a_terminal_is_asked_about_each_part(files):
    ours, theirs = pty.openpty()
    os.write(ours, b"\nn\nn\n")
    subprocess.run([sys.executable, "-m", "etl", "setup"], stdin=theirs, stdout=theirs, check=True, timeout=120)
    os.close(ours), os.close(theirs)
    assert states() == all_are("absent") | {"Hooks": "working"}


def test_status_tells_of_a_python_that_is_gone_and_setup_mends_it(cli, files, own_example_db):
    cli("setup", "--yes", "--at", "4:30", "--db", own_example_db)
    good = contents(files)
    replace_in(files, sys.executable, "/gone/python")
    said = cli("status", "--db", own_example_db).stdout
    assert said.count("is gone (/gone/python)") == 3 and "`etl setup`" in said
    # The store is not named again: the parts keep theirs, and no second one is begun.
    assert "knowledge entries" in cli("setup", "--yes").stdout
    assert contents(files) == good
    assert not locate().db.exists()


def test_what_release_1_installed_is_updated_and_keeps_what_the_user_set(cli, files, home):
    def release_1(event):
        command = shlex.join([sys.executable, "-P", "-m", "etl", "hook", event, "--db", str(locate().db)])
        return [{"hooks": [{"type": "command", "command": command, "timeout": 20}]}]

    files[0].write_text(json.dumps({"hooks": {event: release_1(event) for event in ("SessionStart", "SessionEnd")}}))
    files[1].write_text(
        json.dumps({"mcpServers": {"memory": {"command": "/gone/etl", "args": ["mcp"], "env": {"A": "1"}}}})
    )
    assert states() == all_are("outdated") | {"Nightly run": "absent"}
    cli("setup", "--yes")
    assert states() == all_are("working")
    hooks = json.loads(files[0].read_text())["hooks"]
    assert [len(hooks[event]) for event in EVENTS] == [1] * 7 and hooks["SessionEnd"][0]["hooks"][0]["timeout"] == 20
    ((name, entry),) = json.loads(files[1].read_text())["mcpServers"].items()
    assert (name, entry["command"], entry["env"]) == ("memory", sys.executable, {"A": "1"})


def test_a_mended_job_keeps_its_folders_and_can_be_given_a_new_time(cli, files, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CODEX_HOME", str(home / "my codex"))
        cli("schedule", "install")
    cli("setup", "--yes", "--at", "22:15")
    _, line = files[2].read_text().splitlines()
    assert line.startswith("15 22 ") and f"CODEX_HOME={home}/my codex" in shlex.split(line)


@pytest.mark.parametrize("job", ["", "#"])
def test_a_job_that_was_lost_or_turned_off_is_outdated(cli, files, job):
    cli("schedule", "install")
    files[2].write_text(job and job + files[2].read_text().removeprefix(CRONTAB))
    assert states()["Nightly run"] == "outdated"
    cli("setup", "--yes")
    assert states()["Nightly run"] == "working"


def test_a_named_store_takes_over_and_another_installation_is_outdated(cli, files, home):
    (home / "old.duckdb").touch()
    cli("hooks", "install", "--db", "old.duckdb")
    assert states()["Hooks"] == "working"
    cli("setup", "--yes", "--db", "new.duckdb")
    assert "old.duckdb" not in files[0].read_text()
    (home / "python").symlink_to(sys.executable)
    replace_in(files, sys.executable, home / "python")
    assert states("new.duckdb") == all_are("outdated")


def test_the_repositorys_own_hooks_are_mended_and_removed(cli, files, home, monkeypatch):
    subprocess.run(["git", "init", "-q", "shop"], check=True)
    monkeypatch.chdir("shop")
    assert states() == all_are("absent")
    cli("hooks", "install", "--project", ".", "--git")
    own = [Path(".claude/settings.json"), Path(".git/hooks/post-commit")]
    good = contents(own)
    replace_in(own, sys.executable, "/gone/python")
    assert states() == all_are("absent") | {"Hooks of this project": "outdated", "Post-commit hook": "outdated"}
    cli("setup", "--yes")
    assert contents(own) == good
    cli("setup", "--remove")
    assert states() == all_are("absent")


@pytest.mark.parametrize(
    ("at", "text", "reason"),
    [
        (0, '{\n  // mine\n  "model": "opus"\n}', "allows no comments"),
        (0, '{"hooks": []}', "should map events"),
        (1, '{"numStartups": 3', "not valid JSON"),
        (1, '{"mcpServers": []}', "should map names"),
    ],
)
def test_a_faulty_file_is_left_alone_and_the_rest_is_done(cli, files, at, text, reason):
    files[at].write_text(text)
    assert reason in cli("setup", "--yes", code=1).stdout
    assert states() == all_are("working") | {("Hooks", "MCP server")[at]: "unreadable"}
    cli("setup", "--remove", code=1)
    assert (files[at].read_text(), files[2].read_text()) == (text, CRONTAB)


def test_linked_files_with_a_byte_order_mark_keep_their_entries(cli, files, home):
    for file in files[:2]:
        real = home / f"dotfiles-{file.name}"
        real.write_text(file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
        file.unlink()
        file.symlink_to(real)
    cli("setup", "--yes")
    assert states() == all_are("working")
    cli("setup", "--remove")
    assert [(file.is_symlink(), json.loads(file.read_bytes())) for file in files[:2]] == [
        (True, SETTINGS),
        (True, SERVERS),
    ]


def test_a_new_file_of_servers_is_private_and_goes_to_the_config_folder(cli, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    cli("setup", "--yes")
    assert (home / "work/.claude.json").stat().st_mode & 0o777 == 0o600
    assert not (home / ".claude.json").exists()


def test_a_server_that_the_user_starts_another_way_stays(cli, files):
    files[1].write_text(text := json.dumps({"mcpServers": {"transcript-facts": {"command": "ssh", "args": ["box"]}}}))
    assert "entry of your own" in cli("setup", "--yes").stdout
    cli("setup", "--remove")
    assert files[1].read_text() == text


def test_without_the_extra_the_server_is_not_registered(cli, files, monkeypatch):
    monkeypatch.setattr("etl.mcp_server.registration.find_spec", lambda name: None)
    assert "needs the `mcp` extra" in cli("setup", "--yes").stdout
    assert states() == all_are("working") | {"MCP server": "absent"}


def test_what_the_plugin_provides_is_not_offered(cli, files, home):
    files[0].write_text(json.dumps({"enabledPlugins": {"transcript-facts@transcript-facts": True}}))
    shutil.copy(home / "fakes/launchctl", home / "fakes/etl")
    before = contents(files[:2])
    assert cli("setup", "--yes").stdout.count("provided by the plugin") == 2
    assert contents(files[:2]) == before
    assert "claude plugin uninstall" in cli("setup", "--remove").stdout


def test_hooks_that_are_turned_off_are_not_called_working(cli, files):
    files[0].write_text('{"disableAllHooks": true}')
    cli("setup", "--yes")
    assert states()["Hooks"] == "blocked"


def test_being_barred_from_cron_matters_only_without_systemd(cli, home):
    (home / "cron-broken").touch()
    cli("setup", "--yes")
    assert states() == all_are("working")
    cli("setup", "--remove")
    (home / "no-systemd").touch()
    assert "permission denied" in cli("setup", "--yes", code=1).stdout


def test_a_read_only_file_is_left_alone(cli, files, monkeypatch):
    before, access = files[0].read_bytes(), os.access
    monkeypatch.setattr(os, "access", lambda path, *rest: path != files[0] and access(path, *rest))  # Even for root.
    assert "read-only" in cli("setup", "--yes", code=1).stderr
    assert files[0].read_bytes() == before and states() == all_are("working") | {"Hooks": "absent"}


def test_no_scheduler_is_no_failure(cli, files, home, monkeypatch):
    (home / "fakes/crontab").unlink()
    monkeypatch.setenv("PATH", str(home / "fakes"))
    assert "no scheduler works here" in cli("setup", "--yes").stdout


@pytest.mark.parametrize("name", SCHEDULERS)
def test_each_scheduler_gives_back_the_command_that_it_was_given(home, name):
    (home / "fakes/schtasks").write_text('#!/bin/sh\n[ "$1" != /Query ] || cat "$HOME/task"\n')
    job = nightly_job(locate(home / "it's 100% $$HOME & <é>" / "facts.duckdb"), 3, 0)
    (home / "task").write_text(SCHEDULERS["schtasks"].describe(job), "utf-8")
    SCHEDULERS[name].install(job)
    words = SCHEDULERS[name].words()
    assert words[words.index(sys.executable) :][: len(job.command)] == job.command
