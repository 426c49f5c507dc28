import json

import etl

LATER = "later(A,B) :- next_action(A,B). later(A,C) :- later(A,B), later(B,C). ?- later(A,B)."


def test_the_closure_of_next_action_has_every_ordered_pair_of_a_thread(cli, example_db):
    with etl.connect(example_db) as con:
        sizes = con.execute("select count(*) from actions group by session_id, thread").fetchall()
    found = json.loads(cli("query", LATER, "--json", "--db", example_db).stdout)
    assert len(found) == sum(size * (size - 1) // 2 for (size,) in sizes) > 0
    assert list(found[0]) == ["A", "B"]


def test_min_confidence_filters(cli, example_db):
    goal = "facts(confidence: C)"
    kept = json.loads(cli("query", goal, "--min-confidence", 0.9, "--json", "--db", example_db).stdout)
    assert kept == [{"C": 0.9}, {"C": 1.0}] == etl.query(goal, db=example_db, min_confidence=0.9)
    assert {"C": 0.5} in etl.query(goal, db=example_db)


def test_a_goal_without_variables_prints_yes_or_no(cli, example_db):
    assert cli("query", "-", "--db", example_db, input='used_tool(_, "Bash")'.encode("utf-16")).stdout == "yes\n"
    assert cli("query", 'used_tool(_, "Abacus")', "--db", example_db).stdout == "no\n"


def test_a_mistake_exits_with_1_and_a_suggestion(cli, example_db):
    result = cli("query", "use_tool(A, T)", "--db", example_db, code=1)
    assert result.stdout == ""
    assert 'query:1:1: no predicate "use_tool"; did you mean "used_tool"?' in result.stderr


def test_every_view_of_the_store_is_an_atom(example_db):
    from etl.datalog.goal import solve

    with etl.connect(example_db) as con:
        for view in ("usage", "knowledge", "ledger"):
            (column, *_), *_ = con.execute(f"describe {view}").fetchall()
            (count,) = con.execute(f"select count(*) from {view}").fetchone()
            assert solve(con, f"N = count {{ {view}({column}: _) }}").rows == [(count,)]


def test_rules_list_shows_tier_and_yield(cli, example_db):
    listed = json.loads(cli("rules", "list", "--json", "--db", example_db).stdout)
    assert sum(rule["facts"] for rule in listed) == etl.query("N = count { facts(rule: _) }", db=example_db)[0]["N"]
    assert {rule["tier"] for rule in listed} == {"observed", "inferred", "stated", "workflow"}


def test_rules_list_works_before_the_first_run(cli):
    result = cli("rules", "list")
    assert "used_tool(action, tool)" in result.stdout
    assert "etl run" in result.stderr
