"""The plugin's files, and its hooks as the client's shell runs them."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from etl.hooks import settings
from etl.hooks.plugin import gives_way

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = ROOT / "plugin"
HOOKS = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]


def fire(event, path):
    command = HOOKS[event][0]["hooks"][0]["command"]
    done = subprocess.run(["/bin/sh", "-c", command], input="{}", capture_output=True, text=True, env={"PATH": path})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def fake_etl(folder, body):
    (folder / "etl").write_text(f"#!/bin/sh\n{body}\n")
    (folder / "etl").chmod(0o755)


def test_the_plugins_hooks_are_the_installed_ones(home):
    def without_commands(hooks):
        for handler in (handler for groups in hooks.values() for group in groups for handler in group["hooks"]):
            del handler["command"]
            handler.pop("args", None)
        return hooks

    settings.install(home / "settings.json", home / "facts.duckdb")
    installed = json.loads((home / "settings.json").read_text())["hooks"]
    fake_etl(home, 'echo "$@"')
    for event, (group,) in installed.items():
        arguments = group["hooks"][0]["args"][3:-2]  # Between `-P -m etl` and `--db STORE`.
        assert fire(event, str(home)).split() == [*arguments, "--plugin"]
    assert without_commands(json.loads(json.dumps(HOOKS))) == without_commands(installed)


@pytest.mark.parametrize("program", [None, "exit 2"])
def test_without_a_working_etl_there_is_one_message_and_no_error(home, program):
    if program:
        fake_etl(home, program)
    said = {event: output for event in HOOKS if (output := fire(event, str(home)))}
    assert list(said) == ["SessionStart"]
    assert "pipx install" in json.loads(said["SessionStart"])["systemMessage"]


def test_the_manifests_agree_with_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (listed,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    manifest = json.loads((ROOT / listed["source"] / ".claude-plugin/plugin.json").read_text())
    assert (listed["name"], manifest["name"]) == (project["name"], project["name"])
    assert manifest["version"] == project["version"]


def test_the_skill_names_every_tool_and_its_commands_work(cli, own_example_db):
    from etl.mcp_server.server import Tools

    rows = re.findall(r"\| `(\w+)` \| `etl ([^`]+)`", (PLUGIN / "skills/recall/SKILL.md").read_text())
    assert {tool for tool, _ in rows} == {name for name in vars(Tools) if not name.startswith("_")}
    for tool, command in rows:
        only_parsed = ["--help"] if tool in ("store", "feedback") else []
        cli("--db", own_example_db, *shlex.split(command), *only_parsed)


@pytest.mark.parametrize(
    "place", [".claude/settings.json", "shop/.claude/settings.json", "shop/.claude/settings.local.json"]
)
def test_the_plugin_gives_way_to_an_installed_hook_that_can_run(home, monkeypatch, place):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / "shop"))
    assert not gives_way("SessionStart")
    settings.install(home / place, home / "facts.duckdb")
    assert all(map(gives_way, settings.EVENTS))
    text = (home / place).read_text()
    for broken in (text.replace(sys.executable, "/gone/python"), f"// mine\n{text}"):
        (home / place).write_text(broken)
        assert not gives_way("SessionStart")


def test_the_plugin_answers_only_the_events_that_release_1_left_out(home):
    command = shlex.join([sys.executable, "-P", "-m", "etl", "hook", "SessionEnd", "--db", "/a b.duckdb"])
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(
        json.dumps({"hooks": {"SessionEnd": [{"hooks": [{"command": command}]}]}})
    )
    assert [event for event in settings.EVENTS if gives_way(event)] == ["SessionEnd"]


def test_notes_arrive_once(home, example_db):
    def told(*flags):
        command = [sys.executable, "-m", "etl", "hook", "SessionStart", "--db", example_db, *flags]
        return subprocess.run(command, input=json.dumps({"cwd": folder}), capture_output=True, text=True).stdout

    import etl

    with etl.connect(example_db) as con:
        (folder,) = con.execute("select mode(project) from knowledge where status = 'active'").fetchone()
    assert "Notes from past sessions" in told("--plugin")
    settings.install(settings.settings_file(None), example_db)
    assert "Notes from past sessions" in told()
    assert told("--plugin") == ""
