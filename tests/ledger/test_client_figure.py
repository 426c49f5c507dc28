"""A model with no known price costs what the client said, and every report says so."""

import copy
import json

import pytest

import etl
from tests.transcripts import Transcript


def worked(name, model, responses=2):
    session = Transcript(name)
    session.model = model
    session.prompt("Sort the shelves")
    for _ in range(responses):
        session.say("Done.")
    return session


def counted(session, model, responses, cost, is_guess=False):
    tokens = {"inputTokens": 10, "outputTokens": 20, "cacheCreationInputTokens": 30, "cacheReadInputTokens": 40}
    usage = {model: {name: count * responses for name, count in tokens.items()} | {"costUSD": cost}}
    state = {"totalCostUSD": cost, "startTime": 1, "modelUsage": usage, "hasUnknownModelCost": is_guess}
    session.records.append({"type": "cost-state", "sessionId": session.session, **state})
    return session


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    parent = worked("parent", "claude-opus-99-20300101")
    fork = Transcript("fork", start="2026-03-03T09:00:00")
    fork.model, fork.records = parent.model, [one | {"sessionId": "fork"} for one in copy.deepcopy(parent.records)]
    fork.say("More.")
    parent.say("Done.")
    early = worked("early", "claude-sonnet-4-5")
    early.records[-1]["message"]["stop_reason"] = None
    for session in (
        counted(parent, "claude-opus-99[1m]", 3, 0.75, is_guess=True),
        counted(fork, "claude-opus-99[1m]", 3, 0.75, is_guess=True),
        counted(worked("gateway", "house-coder"), "house-coder", 2, 3),
        counted(worked("guessed", "local-coder"), "local-coder", 2, 3, is_guess=True),
        counted(worked("listed", "claude-sonnet-4-5"), "claude-sonnet-4-5", 2, 3),
        worked("silent", "claude-opus-99"),
        early,
    ):
        session.save(folder / "projects")
    etl.run([folder / "projects"], db=folder / "facts.duckdb")
    return folder / "facts.duckdb"


def costs(db):
    by_session = {row.key: (row.cost_usd, row.client_priced_responses) for row in etl.cost("session", db=db).rows}
    entries = etl.ledger_entries(db=db)
    assert by_session == {
        one.id: (one.cost_usd and round(one.cost_usd, 6), one.client_priced_responses) for one in entries
    }
    return by_session


def test_only_a_model_without_a_price_takes_it_and_a_fork_only_its_own_part(db):
    listed, unpriced = (0.000909, 0), (None, 0)
    assert costs(db) == {
        "parent": (0.75, 3),
        "fork": (0.25, 1),
        "gateway": (3, 2),
        "listed": listed,
        "early": listed,
        "guessed": unpriced,
        "silent": unpriced,
    }


@pytest.mark.parametrize("command", ["cost", "ledger list", "ledger stats", "ledger show parent"])
def test_reports_mark_it(db, cli, command):
    assert "client's own figure" in cli(*command.split(), "--db", db).output


def test_files_mark_it(db, cli, tmp_path):
    cli("report", "--out", tmp_path / "report.html", "--db", db)
    assert "client's own figure" in (tmp_path / "report.html").read_text("utf-8")
    cli("export", "ledger", "--out", tmp_path, "--db", db)
    lines = map(json.loads, (tmp_path / "index.jsonl").read_text().splitlines())
    assert {line["id"] for line in lines if "client_priced_responses" in line} == {"parent", "fork", "gateway"}


def test_a_teammate_gets_it_marked(db, cli, tmp_path):
    cli("export", "facts", "--out", tmp_path / "bundle", "--db", db)
    cli("merge", tmp_path / "bundle", "--db", tmp_path / "team.duckdb")
    assert costs(tmp_path / "team.duckdb") == costs(db)
    assert etl.ledger_entry("early", db=tmp_path / "team.duckdb").incomplete_responses == 1


def test_an_entry_says_when_its_output_is_a_lower_bound(db, cli):
    assert "1 of 2 responses have incomplete usage records" in cli("ledger", "show", "early", "--db", db).stderr
    assert "lower bound" not in cli("ledger", "show", "listed", "--db", db).output
