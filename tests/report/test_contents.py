from datetime import date, datetime
from operator import itemgetter
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

import etl
from etl.asking.questions import ask
from etl.report.contents import Scope, gather


def contents(db, project=None, since=None, until=None, zone="UTC", limit=10, by=()):
    with etl.connect(db) as con:
        return SimpleNamespace(**gather(con, Scope(project, since, until, ZoneInfo(zone), limit), by))


@pytest.fixture(scope="module")
def everything(busy_db):
    return contents(busy_db, limit=20)


def test_every_chart_and_the_work_add_up_to_the_cost(busy_db, everything):
    spent = pytest.approx(etl.cost(db=busy_db).total.cost_usd, abs=1e-5)
    assert list(everything.spend) == ["model", "project"]
    for series in everything.spend.values():
        assert sum(row["cost_usd"] or 0 for row in series) == spent
    assert sum(share["cost_usd"] for share in everything.work[0]["split"]) == spent


def test_a_wrong_clock_stays_out_of_the_bars(busy_db):
    found = contents(busy_db, zone="America/Lima")
    days = [day for day, _ in found.spend["model"][0]["periods"]]
    assert (found.grain, days[0], days[-1]) == ("day", date(2026, 3, 1), date(2026, 3, 9))


def test_the_cheapest_series_become_one(everything):
    series = everything.spend["project"]
    assert series[0]["name"] == "/work/shop"
    assert [row["members"] for row in series] == [1] * 6 + [2]


def test_a_model_without_a_price_is_counted_and_not_shown_as_free(everything):
    assert everything.totals["unpriced_responses"] == 1
    assert {row["name"]: row["cost_usd"] for row in everything.spend["model"]}["unheard-of-model"] is None


def test_work_is_listed_by_cost_with_its_verification(everything):
    shown = [(row["id"], row["verification"]) for row in everything.work[2:6]]
    assert shown == [("day4", "no_change"), ("day3", "none"), ("day2", "pass"), ("day1", "pass")]


def test_lines_that_come_together_are_one_error_with_its_fix(everything):
    error, slip = everything.errors
    assert (slip["line"], slip["sessions"]) == ("File does not exist.", 3)
    assert "KeyError: 'currency'" in error["line"]
    assert (error["calls"], error["sessions"], error["other_lines"]) == (2, 2, 1)
    assert "currency = 'EUR'" in error["fix"]["change"]


def test_a_correction_has_stopped_only_after_enough_quiet_sessions(everything):
    found = {
        row["content"].split()[1]: (row["times"], row["sessions_since"], row["state"]) for row in everything.corrections
    }
    assert found == {"commit": (2, 4, "stopped"), "write": (2, 2, "recurring"), "now": (2, 1, "early")}


def test_new_knowledge_leads_to_its_transcript_lines(everything):
    entry = next(row for row in everything.knowledge if "release branch" in row["content"])
    assert [piece["file"][-10:] for piece in entry["evidence"]] == ["day1.jsonl", "day2.jsonl"]
    for piece in entry["evidence"]:
        with open(piece["file"], encoding="utf-8") as file:
            assert "release branch" in file.readlines()[piece["line"] - 1]


def test_risky_commands_come_in_the_order_of_their_reach(everything):
    assert [(row["host"], row["command"]) for row in everything.risky] == [
        ("depot", "rm -r /srv/old"),
        (None, "git reset --hard HEAD~1"),
        (None, "rm -rf build"),
        (None, "rm notes.txt"),
        (None, "rm -rf /tmp/scratch"),
    ]


def test_project_period_zone_and_limit_narrow_every_section(busy_db):
    found = contents(busy_db, "/work/shop", datetime(2026, 3, 4), datetime(2026, 3, 6), "Asia/Tokyo", limit=1)
    [[series]] = found.spend.values()
    assert [(day, round(cost)) for day, cost in series["periods"]] == [(date(2026, 3, 5), 4), (date(2026, 3, 6), 5)]
    assert [(row["id"], row["total"]) for row in found.work] == [("day5", 2)]
    assert [(row["total"], row["sessions_since"]) for row in found.corrections] == [(2, 0)]
    assert [row["calls"] for row in found.errors] == [2]
    assert ["migrations" in row["content"] for row in found.knowledge] == [True]
    assert found.hosts == found.risky == []


def test_drift_covers_remembered_specs_and_approved_plans(own_example_db, request):
    checked = etl.check_drift(request.config.rootpath / "examples" / "spec.md", db=own_example_db, project="bookshop")
    spec, plan = contents(own_example_db).plans
    assert (spec["title"], spec["requirements"]) == ("spec.md", checked.in_scope)
    assert spec["classes"]["implemented_as_specified"] == sum(
        not row.is_unsure for row in checked.implemented_as_specified
    )
    assert ["refund_order" in found["requirement"] for found in plan["departures"]] == [True]


def test_waste_agrees_with_the_question_and_keeps_to_the_period(example_db):
    found, fields = contents(example_db, limit=100).waste, itemgetter("project", "kind", "what", "times", "tokens")
    assert list(map(fields, found)) == list(map(fields, ask("waste", db=example_db, all_projects=True).rows))
    assert sum(kind["cost_usd"] for kind in found[0]["kinds"]) == pytest.approx(sum(row["cost_usd"] for row in found))
    assert found[0]["kind"] == "cache rebuild"
    assert {row["kind"] for row in contents(example_db, since=datetime(2026, 11, 1)).waste} == {"tool result"}


def test_a_teammates_bundle_is_reported_as_in_its_own_store(team_db, everything):
    team = contents(team_db, limit=30)
    assert list(team.spend) == ["model", "project", "user"]
    assert (team.spend["user"][0]["name"], team.totals["users"]) == ("colleague", 2)
    assert team.spend["user"][0]["cost_usd"] == pytest.approx(everything.totals["cost_usd"])
    for section, fields in (
        ("work", ("id", "verification")),
        ("corrections", ("content", "state")),
        ("hosts", ("host",)),
    ):
        theirs = [row for row in getattr(team, section) if row["user"] == "colleague"]
        assert list(map(itemgetter(*fields), theirs)) == list(map(itemgetter(*fields), getattr(everything, section)))
    assert everything.errors[0]["line"] in [row["line"] for row in team.errors]
