"""A user's pack, through the command line: each thing that it can add, and each way in which it can be wrong."""

import json
import shutil

import pytest

from etl.config import load_config
from etl.engine.compile import compile_packs
from etl.engine.packs import pack_files, pack_folders
from etl.parse.table_forms import FIXED, check_table
from etl.tables import table, use
from tests.conftest import ROOT
from tests.hooks.test_fixes import told
from tests.transcripts import Transcript

EXAMPLE = ROOT / "examples" / "house-rules"
LINT = "    {}cart.lua:{}:7: accessing undefined variable 'totl'"
TEST = """Failure → spec/cart_spec.lua @ 12
cart adds an item
spec/cart_spec.lua:13: Expected objects to be equal.
3 successes / 1 failure / 0 errors / 0 pending : 0.01 seconds"""
PASSED = "4 successes / 0 failures / 0 errors / 0 pending : 0.01 seconds"

MORE = {
    "deploys.toml": """
        [[rule]]
        name = "namespace"
        confidence = 0.9
        datalog = '''finding(A, "fact", concat("Deployed to the namespace ", N, ".")) :-
            command(action: A, program: "kubectl", args: Args), after(Args, "-n", N).'''

        [[relation]]
        name = "call_counts"
        about = "A session and the number of its calls."
        columns = { session_id = "session", calls = "int" }

        [[rule]]
        name = "busy"
        confidence = 0.5
        datalog = "busy(Session, Calls) :- call_counts(Session, Calls)."
    """,
    "queries/call_counts.sql": "-- kept: session\nselect session_id, count(*) as calls from actions group by all;",
    "queries/questions/calls.sql": "-- How many calls?\n-- One row.\nselect sum(calls)::int as calls from busy",
    "rules/tables/requests.toml": 'extensions = ["rockspec"]',
    "rules/tables/programs.toml": '[valued_options]\nssh = ["--via"]\n[wrappers]\nquietly = {}',
    "rules/tables/prices.toml": "[models]\nhouse-model = { input = 1000, output = 2000 }",
    "rules/tables/phrases.toml": "[systems]\nopenresty = []",
}

# A file, what it holds, and what its message says.
FAULTS = [
    ("rules/broken.toml", "[[rule]\n", "not valid TOML"),
    (
        "rules/sql.toml",
        '[[rule]]\nname = "s"\nconfidence = 1\npredicate = "s"\nsql = "select nope from actions"',
        "nope",
    ),
    ("rules/relation.toml", '[[relation]]\nname = "r"\ncolumns = { a = "text" }', "no queries/r.sql"),
    ("queries/syntax.sql", "select 1,\nfrom where", "syntax.sql:2"),
    ("queries/unbound.sql", "from no_such_view", "no_such_view"),
    ("queries/reader.sql", "from unbound", 'needs "unbound"'),
    ("queries/writer.sql", "delete from archived.calls", "one select"),
    ("queries/actions.sql", "select 1 as one", "rename the file"),
    ("queries/circle.sql", "from circle", "cycle"),
    ("queries/kept.sql", "-- kept: session\nselect 1 as one", '"session_id"'),
    ("rules/tables/runner.toml", "a = 1", 'did you mean "runners"'),
    ("a/tables/errors.toml", "message = ['fine', 'oops(']", "'oops(' is a bad regular expression"),
    ("b/tables/errors.toml", "noise = ['(?i)quiet']", "(?i:...)"),
    ("c/tables/errors.toml", "ids = [['a', '\\2']]", "invalid group reference"),
    ("d/tables/errors.toml", "mesage = ['a']", 'did you mean "message"'),
    ("e/tables/errors.toml", "message = 'a'", "must be a list"),
    ("a/tables/runners.toml", "[mine]\ncues = ['ok']\nfail = 'no'", "mine.pass"),
    ("b/tables/runners.toml", "[mine]\ncues = ['']\nfail = 'no'\npass = 'ok'", "mine.cues"),
    ("c/tables/runners.toml", "[pytest]\ntitles = ['[z-a]']", "'[z-a]' is a bad regular expression"),
    ("d/tables/runners.toml", "[pytest]\nmessage = 'E .*'", "(?P<message>...)"),
    ("e/tables/runners.toml", "[pytest]\npass = '(\\d+) of \\1'", "refer to a group"),
    ("a/tables/silencing.toml", "markers = ['*']", "'*' is a bad regular expression"),
    ("a/tables/cues.toml", "[[cue]]\nname = 'ahead'\npatterns = ['(?=a)']", "bad RE2 expression"),
    ("a/tables/phrases.toml", "[labels]\nfinding = ['a||b']", "empty word"),
    ("a/tables/programs.toml", "[wrappers]\nslowly = { skip = 'one' }", "slowly.skip"),
    ("a/tables/git.toml", "not_pushed = ['a)']", "'a)' is a bad regular expression"),
    ("a/tables/prose.toml", "pasted_lines = ['(?P<name>a)']", "refer to a group"),
    ("a/tables/secrets.toml", "before_hex = ['acme_']", "redacted before packs are loaded"),
    ("a/tables/tags.toml", "billing = ['invoice']", "[knowledge.tags]"),
    ("a/tables/prices.toml", "[models]\nmine = { input = 1 }", "mine.output"),
]
QUESTIONS = [
    ("queries/questions/unbound.sql", "select nope from actions", "nope"),
    ("queries/questions/parameter.sql", "select $since", "no $since"),
    ("queries/questions/writer.sql", "drop view actions", "one select"),
]
UNUSED = ["stray.sql", "rules/old.toml.bak", "rules/more.dl"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def history():
    t = Transcript()
    t.prompt("Mend the cart on openresty, and raise the version in shop.rockspec")
    t.bash("luacheck . | tail", LINT.format("src/", 3))
    t.edit("cart.lua", "totl", "total")
    t.bash("luacheck .", "Total: 0 warnings / 0 errors in 2 files")
    t.bash("git commit -am Spell", "[main 1a2b3c4] Spell")
    t.bash("busted", TEST, error=True)
    t.edit("cart.lua", "count", "count + 1")
    t.bash("busted", PASSED)
    t.edit("tax.lua", "20", "21")
    t.edit("tax.lua", "21", "20")
    t.bash("git commit -am Count", "[main 5d6e7f8] Count")
    t.bash("quietly ssh --via gate -p 22 web1 kubectl apply -n billing -f shop.yaml")
    t.model = "house-model"
    t.say("Done.")
    return t


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Sound and faulty files share one pack, so every answer below also shows that a fault costs only itself."""
    folder = tmp_path_factory.mktemp("packs")
    shutil.copytree(EXAMPLE, folder / "pack")
    write(folder / "pack", MORE | {name: text for name, text, _ in FAULTS + QUESTIONS} | dict.fromkeys(UNUSED, ""))
    history().save(folder / "projects")
    return folder


@pytest.fixture(scope="module")
def run(cli, folder):
    return cli("run", folder / "projects", "--rules", folder / "pack", "--db", folder / "facts.duckdb", code=1)


@pytest.fixture
def db(folder, run):
    yield folder / "facts.duckdb"
    use({})


@pytest.fixture(scope="module")
def check(cli, folder):
    return cli("rules", "check", folder / "pack", code=1)


def answer(cli, db, *arguments):
    return [list(row.values()) for row in json.loads(cli(*arguments, "--json", "--db", db).stdout)]


def message_of(result, name):
    [line] = [line for line in result.output.replace("\\", "/").splitlines() if f"/pack/{name}" in line]
    return line


@pytest.mark.slow
def test_the_example_passes_its_check(cli):
    assert cli("rules", "check", EXAMPLE).stdout.endswith("Errors: 0. Warnings: 0.\n")


def test_rules_feed_a_view_and_a_question(cli, db):
    breaches = answer(cli, db, "ask", "house-rules", "--project", "/work/shop")
    assert [row[2:4] for row in breaches] == [
        ["commit without lint", "5d6e7f8 after editing tax.lua"],
        ["edit taken back", "tax.lua"],
    ]
    for *_, fact in breaches:
        assert "s1.jsonl:" in cli("why", fact, "--db", db).stdout
    assert ["house-rules", "Where were the house rules broken?"] in answer(cli, db, "ask")


def test_a_kept_view_feeds_a_rule(cli, db):
    assert answer(cli, db, "ask", "calls") == [[11]]


def test_findings_become_active_entries(cli, db):
    active = answer(cli, db, "sql", "select type, content from knowledge where status = 'active'")
    assert ["pattern", "Run `luacheck` before committing."] in active
    assert ["fact", "Deployed to the namespace billing."] in active


def test_a_runner_gives_test_runs(cli, db):
    runs = answer(cli, db, "sql", "select runner, result from test_run order by ts")
    assert runs == [["busted", "fail"], ["busted", "pass"]]


@pytest.mark.parametrize(
    ("command", "output", "signature", "change"),
    [
        ("luacheck .", LINT.format("lib/", 40), "accessing undefined variable 'totl'", "total"),
        ("busted", TEST, "FAIL spec/cart_spec.lua > cart adds an item: Expected objects to be equal.", "count + 1"),
    ],
)
def test_an_added_error_finds_its_fix(cli, db, command, output, signature, change):
    [fix] = json.loads(cli("fix", output, "--json", "--db", db).stdout)
    assert fix["signature"] == signature
    assert change in told(db, command, output)
    assert change in told(db, f"{command} | tail", output, piped=True)


def test_additions_add_to_the_built_in_words(cli, db):
    assert answer(cli, db, "query", "mentions_path(_, Path)") == [["shop.rockspec"]]
    assert answer(cli, db, "query", "connects_to_host(_, Host)") == [["web1"]]
    assert answer(cli, db, "query", "targets_system(_, System)") == [["openresty"]]
    assert answer(cli, db, "sql", "select count(cost_usd) from usage where model = 'house-model'") == [[1]]


@pytest.mark.parametrize(("name", "said"), [(name, said) for name, _, said in FAULTS])
def test_a_fault_is_named_by_a_run_and_by_the_check(run, check, name, said):
    assert said in message_of(run, name)
    assert said in message_of(check, name)


@pytest.mark.parametrize(("name", "said"), [(name, said) for name, _, said in QUESTIONS])
def test_a_faulty_question_fails_when_asked_or_checked(cli, db, check, name, said):
    assert said in message_of(cli("ask", name.rpartition("/")[2].removesuffix(".sql"), "--db", db, code=1), name)
    assert said in message_of(check, name)


def test_unused_files_warn(run, check):
    for result in run, check:
        assert result.output.count("is not used") == len(UNUSED)
        assert all("is not used" in message_of(result, name) for name in UNUSED)


@pytest.mark.slow
def test_a_table_that_is_taken_away_leaves_nothing_behind(cli, home):
    write(home / "pack", {"rules/tables/errors.toml": "noise = ['.*KeyError']"})
    t = Transcript()
    t.prompt("Mend the port")
    t.bash("python serve.py", "KeyError: 'port'", error=True)
    t.edit("serve.py", "port", "PORT")
    t.bash("python serve.py")
    db, transcript = home / "facts.duckdb", t.save(home / "projects")
    cli("run", transcript, "--rules", home / "pack", "--db", db)
    assert told(db, "python serve.py", "KeyError: 'port'") == ""
    cli("run", transcript, "--db", db)
    assert "PORT" in told(db, "python serve.py", "KeyError: 'port'")


@pytest.mark.parametrize("name", sorted({file.name for file in pack_files([]) if file.role == "table"} - FIXED.keys()))
def test_a_built_in_table_has_the_form_that_additions_are_held_to(name):
    check_table(name, table(name))


def test_a_rule_in_sql_without_a_declaration_can_be_compiled_again(tmp_path):
    """The check compiles twice, and so does a run that leaves out another rule."""
    (tmp_path / "tools.toml").write_text(
        '[[rule]]\nname = "called"\nconfidence = 1.0\npredicate = "called"\nsql = "select action_id, tool from actions"'
    )
    for _ in range(2):
        graph = compile_packs(load_config(), pack_files(pack_folders(load_config(), [tmp_path]))).graph
        assert (graph.faults, list(graph.declarations["called"].columns)) == ({}, ["action_id", "tool"])
