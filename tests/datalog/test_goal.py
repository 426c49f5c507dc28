from datetime import datetime

import duckdb
import pytest

from etl.datalog import Limits
from etl.datalog.evaluate import LimitError
from etl.datalog.goal import solve
from etl.errors import EtlError

TABLES = """
create table edge as select range as source, range + 1 as target from range(60);
create table call as from (values
    ('a', 'ssh -p 22 nas', ['-p', '22', 'nas'], '{"todos": [{"n": 1}, {"n": 2}]}'::json, timestamp '2026-03-01', 0.9),
    ('b', 'it''s /src/app.py', [], '{}', null, 0.5)
) as _(id, line, args, input, ts, confidence);
create view odd as select 2.50::decimal(5, 2) as price, {'a': [7]} as "Nested thing", date '2026-03-01' as day;
"""


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("tables") / "tables.duckdb")
    with duckdb.connect(path) as writer:
        writer.execute(TABLES)
    with duckdb.connect(path, read_only=True) as reader:
        yield reader


@pytest.mark.parametrize(
    "step",
    [
        "later(A, C) :- later(A, B), edge(B, C).",
        "later(A, C) :- edge(A, B), later(B, C).",
        "later(A, C) :- later(A, B), later(B, C).",
        "later(A, C) :- far(A, C). far(A, C) :- later(A, B), later(B, C).",
    ],
)
def test_recursion_reaches_every_pair_of_a_long_chain(con, step):
    answer = solve(con, f"later(A, B) :- edge(A, B). {step} ?- later(A, B).")
    assert answer.rows == [(a, b) for a in range(61) for b in range(a + 1, 61)]


@pytest.mark.parametrize(
    "body",
    [
        "p(A, B), p(B, C)",
        "p(B, C), p(A, B)",
        "p(A, B), p(C, B)",
        "p(A, _), p(_, C)",
        "p(A, 2), p(2, C)",
        "p(A, A), p(A, C)",
    ],
)
def test_the_short_cut_for_closures_answers_as_the_rounds_do(con, body):
    def answer(body):
        return solve(con, f"p(1, 2). p(2, 3). p(3, 1). p(3, 4). p(5, 6). p(A, C) :- {body}. ?- p(A, C).").rows

    assert answer(body) == answer(f"{body}, A > 0")


@pytest.mark.parametrize(
    ("goal", "values"),
    [
        ("edge(3, X)", [4]),
        ("?- edge(target: X, source: 3).", [4]),
        ("edge(3, _Y), edge(_Y + 1, X). % a comment", [6]),
        ("edge(X, X * 2)", [1]),
        ("call(id: X, ts: null)", ["b"]),
        ("call(id: X, ts: _T)", ["a"]),
        ('call(id: X, ts: _T), "2026-03-01T01:00+02:00" < _T, _T <= "2026-03-01"', ["a"]),
        ("call(ts: X)", [datetime(2026, 3, 1)]),
        (r'call(line: _L), capture(_L, "\s(\d+)\b", X)', ["22"]),
        (r"""call(line: _L), capture(_L, r'\w+' "\\.py", X)""", ["app.py"]),
        (r'capture_all("a1 b22 c", "[a-z](\d*)", X)', ["1", "22"]),
        ('call(id: X, line: _L), contains(_L, "it\'s")', ["b"]),
        ('call(id: X, line: _L), starts_with(_L, "ssh"), not ends_with(_L, "ssh"), matches(_L, "(?i)NAS")', ["a"]),
        ('call(id: X, args: _A), has_any(_A, ["-p", "-q"]), any_matches(_A, "^n"), contains(_A, "22")', ["a"]),
        ('call(args: _A), member(X, _A), not X in ["22"]', ["-p", "nas"]),
        ('call(args: _A), X = concat(nth(_A, -1), ":", after(_A, "-p"), "/", length(_A))', ["nas:22/3"]),
        ('call(input: _J), element(_J, "todos", _T), X = int(field(_T, "n"))', [1, 2]),
        ('call(input: _J), field(_J, "todos[1].n", X)', ["2"]),
        ('X = join(split(upper(trim(" a-b\\n")), "-"), "+")', ["A+B"]),
        ('X in [basename("/a/b.py"), dirname("/a/b.py"), lower("Ü")]', ["/a", "b.py", "ü"]),
        ('X = replace(substring("banana", 2, 4), "a", "{0}")', ["{0}n{0}n"]),
        ("X = -(1 + 2 * 3) / 2 - abs(-1) + mod(7, 4)", [-1.5]),
        ("X = 1 / 0", []),
        ('X = int("many")', []),
        ('X = float("1.5") + int(2.9)', [3.5]),
        ('X = seconds("2026-03-01", "2026-03-01 00:01")', [60.0]),
        ("X = text(12)", ["12"]),
        ("X = count { edge(_, _) }", [60]),
        ("X = count { edge(99, _) }", [0]),
        ("X = max A { edge(A, 99) }", []),
        ("X = sum(A * 2) { edge(A, _), A < 4 }", [12]),
        ("X = avg A { edge(A, _), A < 4 }", [1.5]),
        ("X = first A by -A { edge(A, _) }", [59]),
        ("X = last A by mod(A, 2) { edge(A, _), A < 5 }", [3]),
        ("X = list mod(A, 3) by -A { edge(A, _) }", [["2", "1", "0"]]),
        ("n(mod(A, 7), count(A)) :- edge(A, _). n(_, X)", [8, 9]),
        ("edge(X, _), not (edge(Later, _), Later > X)", [59]),
        ("edge(X, 1) ; edge(59, X)", [0, 60]),
        ("(X = 1 ; X = 2.5)", [1.0, 2.5]),
        ("edge(1, 5). ?- edge(_, X).", [5]),
        ("odd(X, _, _)", [2.5]),
        ('odd(_, _J, "2026-03-01"), X = field(_J, "a[0]")', ["7"]),
        ('X = "\'); drop table edge; -- $round ?"', ["'); drop table edge; -- $round ?"]),
    ],
)
def test_goals(con, goal, values):
    assert solve(con, goal).dicts() == [{"X": value} for value in values]


def test_variables_that_differ_only_in_case_stay_apart(con):
    assert solve(con, "edge(Ab, AB), Ab = 1").dicts() == [{"Ab": 1, "AB": 2}]


def test_a_goal_without_variables_holds_once_or_not_at_all(con):
    assert solve(con, "edge(_, _)").dicts() == [{}]
    assert solve(con, "edge(2, 1)").dicts() == []


def test_less_sure_facts_are_left_out(con):
    assert solve(con, "call(id: X)", min_confidence=0.9).rows == [("a",)]
    assert solve(con, "N = count { call(id: _) }", min_confidence=0.5).rows == [(2,)]


@pytest.mark.parametrize(
    ("datalog", "limits", "message"),
    [
        ("edge(A, B)", Limits(rows=59), "more than the limit of 59 rows"),
        ("p(A, B) :- edge(A, _), edge(B, _). p(1, B)", Limits(facts=100), '"p" grew past the limit of 100 facts'),
        ("n(0). n(X + 1) :- n(X). n(X)", Limits(rounds=10), "after the limit of 10 rounds"),
        ("n(0). n(X + 1) :- n(X). n(X)", Limits(seconds=0.05, rounds=10**9), "limit of 0.05 seconds"),
    ],
)
def test_a_query_past_a_limit_is_refused_and_leaves_nothing_behind(con, datalog, limits, message):
    with pytest.raises(LimitError, match=message):
        solve(con, datalog, limits=limits)
    assert con.execute("select count(*) from duckdb_tables() where temporary").fetchone() == (0,)


@pytest.mark.parametrize(
    ("datalog", "message"),
    [
        ('s("a"). s(concat(X, X)) :- s(X). s(X)', "a value grew past the limit"),
        ("X = 9223372036854775807 + 1", "Overflow"),
        ('call(line: L), matches(L, concat("(", L))', "missing"),
    ],
)
def test_a_failure_while_running_is_a_message(con, datalog, message):
    with pytest.raises(EtlError, match=message):
        solve(con, datalog)
