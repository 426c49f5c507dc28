import os
import re
from datetime import date

import pytest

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
    assert page.count("<section") == 8
    assert 'class="empty"' not in page
    assert dollars(etl.cost(db=example_db).total.cost_usd) in page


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
    assert page.count('class="empty"') == 8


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
    svg = spend_chart([series(1, (day, 3.0)), series(2, (day, 1.0))], "day", 600)
    bars = re.findall(r'class="series-\d"><path d="([^"]+)" /><title>([^<]+)', svg)
    assert [tip for _, tip in bars] == ["series 1, 2 Mar 2026: $3.00", "series 2, 2 Mar 2026: $1.00"]
    lower, upper = ([float(y) for y in re.findall(r"[\d.]+", path)[1::2]] for path, _ in bars)
    assert min(lower) == max(upper)
    assert max(lower) - min(lower) == pytest.approx(3 * (max(upper) - min(upper)))


@pytest.mark.parametrize(("cost", "second"), [(0.00004, "$0.00001"), (0.02, "$0.005"), (2, "$0.50"), (9000, "$2,000")])
def test_the_axis_has_as_many_decimals_as_its_steps_need(cost, second):
    svg = spend_chart([series(1, (date(2026, 3, 2), cost))], "day", 600)
    assert re.findall(r">(\$[\d.,]+)</text>", svg)[:2] == ["$0", second]


def test_projects_get_the_shortest_names_that_tell_them_apart():
    names = short_names(["/a/x/api", "/b/x/api", "github.com/shop/web", "/", "api"])
    assert names == {"/a/x/api": "a/x/api", "/b/x/api": "b/x/api", "github.com/shop/web": "web", "/": "/", "api": "api"}
