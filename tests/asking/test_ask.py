import json

import pytest

import etl
from etl.asking.questions import questions
from tests.transcripts import Transcript, store_of

ERROR = "E   KeyError: 'port'\n1 failed in 0.1s"


def todos(**statuses):
    return {"todos": [{"content": content, "status": status} for content, status in statuses.items()]}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    shop = Transcript("s1")
    shop.prompt("Add a cart.")
    shop.tool("TodoWrite", todos(cart="pending", dropped="pending", docs="pending"))
    shop.edit("cart.py", "a", "b")
    shop.edit("test_cart.py", "a", "b")
    shop.bash("pytest", "bash: pytest: command not found", error=True)
    shop.bash("uv run pytest -k cart", "1 passed in 0.1s")
    shop.bash("uv run pytest | tail", "9 passed in 0.1s")
    shop.bash("ssh web1 'rm -rf /srv/cache' && curl https://web1/health")
    shop.prompt("Add a port setting.")
    shop.edit("cart.py", "b", "c")
    shop.edit("test_cart.py", "b", "c")
    shop.bash("uv run pytest", ERROR, error=True)
    shop.bash("uv run pytest | tail", ERROR)
    shop.tool("TodoWrite", todos(cart="completed", docs="in_progress"))
    blog = Transcript("s2", cwd="/work/blog")
    blog.prompt("Publish the post.")
    blog.bash("rsync -a site/ pages:/www")
    blog.prompt("[Request interrupted by user]")
    aside = Transcript("s3", cwd="/work/shop/.claude/worktrees/rebate")
    aside.prompt("Run the tests.")
    aside.bash("uv run pytest -x", "9 passed in 0.1s")
    return store_of(tmp_path_factory.mktemp("questions"), shop, blog, aside)


ANSWERS = {
    "hosts": ("host calls programs", [["pages", 1, ["rsync"]], ["web1", 1, ["curl", "ssh"]]]),
    "failing-commands": ("command failures runs still_failing", [["uv run pytest", 2, 3, True]]),
    "test-command": ("command folder passes failures", [["uv run pytest", ".", 3, 2]]),
    "tools-together": (
        "tool other_tool tasks share",
        [["Bash", "Edit", 2, 0.5], ["Bash", "TodoWrite", 2, 0.5], ["Edit", "TodoWrite", 2, 1.0]],
    ),
    "files-together": ("path other_path tasks", [["cart.py", "test_cart.py", 2]]),
    "unfinished": (
        "reason detail",
        [["todo in progress", "docs"], ["tests failing", "uv run pytest | tail"], ["interrupted", "Publish the post."]],
    ),
    "recurring-errors": ("signature calls", [["KeyError: 'port'", 2]]),
    "destructive": ("host command", [["web1", "rm -rf /srv/cache"]]),
    "waste": ("what", []),  # These prompts never grow; test_waste.py has some that do.
}


@pytest.mark.parametrize("name", [question.name for question in questions()])
def test_answers(cli, db, name):
    columns, expected = ANSWERS[name]
    rows = json.loads(cli("ask", name, "--json", "--db", db).stdout)
    assert [[row[column] for column in columns.split()] for row in rows] == expected


def test_listing_needs_no_store(cli):
    assert {row["name"] for row in json.loads(cli("ask", "--json").stdout)} == set(ANSWERS)


def test_project_narrows_the_answer(cli, db):
    table = cli("ask", "hosts", "--project", "/work/blog", "--db", db).stdout
    assert "pages" in table
    assert "web1" not in table
    assert "--all-projects" in cli("ask", "destructive", "--project", "/work/blog", "--db", db).stderr


def test_limit_says_what_it_left_out(cli, db):
    result = cli("ask", "hosts", "--limit", "1", "--json", "--db", db)
    assert len(json.loads(result.stdout)) == 1
    assert "1 of 2 rows" in result.stderr


def test_shown_sql_runs_as_it_is(cli, db):
    with etl.connect(db=db) as con:
        assert len(con.execute(cli("ask", "hosts", "--show-sql").stdout).fetchall()) == 2


def test_unknown_question(cli):
    assert 'did you mean "hosts"' in cli("ask", "host", code=1).stderr
