import os
import re
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import etl
from etl.report.charts import periods_of, spend_chart
from etl.report.wording import short_names
from etl.text import dollars


def test_the_command_writes_a_private_page_with_something_in_every_section(cli, example_db, home):
    result = cli("report", "--db", example_db)
    path = home / "etl-report.html"
    page = path.read_text("utf-8")
    assert result.stdout == f"Wrote {path}\n"
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
    assert page.count("<section") == 9
    assert 'class="empty"' not in page
    assert dollars(etl.cost(db=example_db).total.cost_usd) in page
    assert "Merged <b>$4.74</b>" in page and "Idle for over an hour" in page


def test_by_chooses_the_charts_and_a_project_leaves_the_others_out(cli, example_db):
    page = cli("report", "--db", example_db, "--project", "homelab", "--by", "agent", "--out", "-").stdout
    assert re.findall(r'id="spend-by-(\w+)"', page) == ["agent"]
    assert "tower" in page
    assert "bookshop" not in page


def test_by_user_names_the_people(cli, team_db):
    page = cli("report", "--db", team_db, "--by", "user", "--out", "-").stdout
    assert re.findall(r'id="spend-by-(\w+)"', page) == ["user"]
    assert "2 people" in page
    assert "<span>colleague</span>" in page


def test_a_period_without_work_says_so(busy_db, tmp_path):
    page = etl.write_report(tmp_path, since="2030-01", db=busy_db).read_text("utf-8")
    assert "did no work in any project in this period" in page
    assert page.count('class="empty"') == 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--since", "soon"], "cannot read"), (["--timezone", "Mars"], "no time zone"), (["--project", "x"], "no folder")],
)
def test_bad_options_get_a_message_and_no_file(cli, busy_db, home, arguments, message):
    assert message in cli("report", "--db", busy_db, *arguments, code=1 if "--project" in arguments else 2).stderr
    assert not (home / "etl-report.html").exists()


def test_the_page_never_replaces_the_store(cli, own_example_db):
    before = own_example_db.read_bytes()
    assert "is the store" in cli("report", "--db", own_example_db, "--out", own_example_db, code=1).stderr
    assert own_example_db.read_bytes() == before


def test_without_a_store_it_names_the_next_step(cli):
    assert "etl run" in cli("report", code=1).stderr


def series(place, *periods):
    return {"place": place, "name": f"series {place}", "members": 1, "periods": periods}


def test_quiet_periods_keep_their_place():
    spent = [series(1, (date(2025, 12, 1), 1.0), (date(2026, 3, 1), 2.0))]
    assert [day.month for day in periods_of(spent, "month")] == [12, 1, 2, 3]


def test_bars_are_stacked_in_proportion():
    day = date(2026, 3, 2)
    lower, upper = spend_chart([series(1, (day, 3.0)), series(2, (day, 1.0))], "day", 600).bars
    assert [lower.tip, upper.tip] == ["series 1, 2 Mar 2026: $3.00", "series 2, 2 Mar 2026: $1.00"]
    assert (upper.x, upper.y + upper.height, 3 * upper.height) == pytest.approx((lower.x, lower.y, lower.height))


@given(st.lists(st.floats(1e-9, 1e9), min_size=1, max_size=60), st.sampled_from([330, 680]))
def test_bars_stay_in_the_chart_and_agree_with_its_axis(costs, width):
    days = [date(2026, 3, 2) + timedelta(days=number) for number in range(len(costs))]
    chart = spend_chart([series(1, *zip(days, costs, strict=True))], "day", width)
    (base, _), (first_line, label), *more = chart.amounts.items()
    assert 1 <= len(more) <= 4 and chart.dates
    for bar, cost in zip(chart.bars, costs, strict=True):
        assert chart.left <= bar.x < bar.x + bar.width <= chart.right and bar.y >= 0
        assert bar.height / (base - first_line) == pytest.approx(cost / float(label[1:].replace(",", "")))


@pytest.mark.parametrize(("cost", "second"), [(0.00004, "$0.00001"), (0.02, "$0.005"), (2, "$0.50"), (9000, "$2,000")])
def test_the_axis_has_as_many_decimals_as_its_steps_need(cost, second):
    chart = spend_chart([series(1, (date(2026, 3, 2), cost))], "day", 600)
    assert list(chart.amounts.values())[:2] == ["$0", second]


def test_projects_get_the_shortest_names_that_tell_them_apart():
    names = short_names(["/a/x/api", "/b/x/api", "github.com/shop/web", "/", "api"])
    assert names == {"/a/x/api": "a/x/api", "/b/x/api": "b/x/api", "github.com/shop/web": "web", "/": "/", "api": "api"}
