import json
import re

import pytest

from etl.resources import DATA

MODULE = r"""
[[rule]]
name = "ssh-destination-of-mine"
about = "The first operand of ssh is the host, after an optional user."
confidence = 0.7
datalog = '''
connects_to_host(Action, Host) :-
    command(action: Action, program: "ssh", first_operand: Target),
    capture(Target, "^(?:.*@)?(.+)$", Host).
'''
fires = [
    { bash = "ssh -p 2222 admin@nas uptime", host = "nas" },
    { bash = "ssh nas", host = "tower" },
    { bash = "scp a.txt nas:/tmp" },
    { bash = "ssh nas", hots = "nas" },
    { bash = "ssh nas", read = "a.py" },
    { host = "nas" },
]
silent = [{ bash = "echo 'ssh admin@nas'" }, { bash = "ssh nas" }, { bash = "ssh nas", host = "tower" }]

[[rule]]
name = "outcomes"
about = "Each form of step."
confidence = 1
datalog = '''
step(Id, What) :- actions(action_id: Id, tool: Tool, outcome: Outcome), What = concat(Tool, " ", Outcome).
step(Id, What) :- messages(message_id: Id, author: Author, kind: Kind), What = concat(Author, " ", Kind).
'''
fires = [
    { read = "a.py", error = "File does not exist.", what = "Read error" },
    { edit = "a.py", denied = "Not that file.", what = "Edit denied" },
    { write = "a.py", expect = { what = "Write ok" } },
    { tool = "WebFetch", input = { url = "u", day = 2026-01-01 }, pending = true, what = "WebFetch pending" },
    { steps = [{ says = "Done." }, { interrupt = true }], what = "harness interruption" },
    { record = { type = "assistant", message = { content = [
        { type = "thinking", thinking = "Hm." },
    ] } }, what = "agent thinking" },
]
silent = [{ prompt = "Hello.", what = "agent text" }]

[[rule]]
name = "careless"
confidence = 0.5
datalog = "tool_seen(Tool) :- used_tool(Action, Tool)."
"""


@pytest.fixture(scope="module")
def findings(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    (folder / "mine.toml").write_text(MODULE)
    manual = (DATA / "docs" / "rules.md").read_text(encoding="utf-8")
    (folder / "manual.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    found = json.loads(cli("rules", "check", folder, "--json", code=1).stdout)
    return lambda rule: [(row["subject"], row["level"], row["message"]) for row in found if row["rule"] == rule]


@pytest.mark.parametrize(
    ("subject", "level", "message"),
    [
        ("fires 1", "ok", ""),
        ("fires 2", "error", 'expected a fact with host = "tower", but the rule derives connects_to_host('),
        ("fires 3", "error", "expected a fact, but the rule derives nothing"),
        ("fires 4", "error", 'did you mean "host"?'),
        ("fires 5", "error", "bash and read cannot share a step"),
        ("fires 6", "error", "it has no step"),
        ("silent 1", "ok", ""),
        ("silent 2", "error", "expected no fact, but"),
        ("silent 3", "ok", ""),
    ],
)
def test_an_example_judges_its_own_rule_whatever_others_derive(findings, subject, level, message):
    (found,) = (row for row in findings("ssh-destination-of-mine") if row[0] == subject)
    assert found[1] == level
    assert message in found[2]


def test_each_form_of_step_is_read_as_meant(findings):
    assert [row[1:] for row in findings("outcomes")] == [("ok", "")] * 7


def test_the_rule_in_the_manual_passes(findings):
    assert [row[1] for row in findings("kubectl-namespace")] == ["ok", "ok"]


def test_a_users_rule_is_warned_and_not_failed(findings):
    assert {row[1] for row in findings("careless")} == {"warning"}
    messages = " ".join(row[2] for row in findings("careless"))
    for expected in ('no "about"', 'no "fires"', 'no "silent"', "over all history", "Action is used only once"):
        assert expected in messages
