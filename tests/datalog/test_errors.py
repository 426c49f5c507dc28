from contextlib import suppress

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.datalog import Limits
from etl.datalog.builtins import AGGREGATES, ATOM_NAMES
from etl.datalog.evaluate import LimitError
from etl.datalog.goal import solve
from etl.datalog.syntax import DatalogError
from etl.errors import EtlError


@pytest.fixture(scope="module")
def con():
    with duckdb.connect(config={"threads": 1}) as con:
        con.execute("""
            create table tasks (task_id text, session_id text, text text, ts timestamp, seq bigint, kind text);
            create table used as select 'a' as action, 'Bash' as tool;
            create table wide as select 1 n, 0.5::double f, 'a' t, ['a'] l, '{"a": [1]}'::json j, now()::timestamp ts
        """)
        yield con


def refusal(con, datalog):
    with pytest.raises(DatalogError) as caught:
        solve(con, datalog)
    return str(caught.value)


def test_an_error_has_file_line_caret_and_suggestion(con):
    assert refusal(con, "p(A) :-\n  usd(A, _).\n?- p(A).") == (
        'query:2:3: no predicate "usd"; did you mean "used"?\n      usd(A, _).\n      ^'
    )


# In each program, ^ stands where the caret must point.
@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("^used(A)", '"used" takes 2 arguments, not 1; write used(action, tool)'),
        ("p(1). ^p(1, 2). p(X)", '"p" takes 1 argument, not 2'),
        ("used(^tol: T)", 'no argument "tol"; did you mean "tool"?'),
        ("used(A, ^action: B)", '"action" is given twice'),
        ("used(tool: T, ^A)", "positional arguments come before named ones"),
        ("used(A, ^3)", 'this is int, but "tool" of used needs text'),
        ("tasks(task_id: T), tasks(session_id: ^T)", 'T is task, but "session_id" of tasks needs session'),
        ('p(1). p(^"a"). p(X)', "wrong type"),
        ("used(_, T), X = T ^+ 1", "it takes numbers"),
        ('tasks(ts: T), T > ^"yesterday"', "this is not a time"),
        ("N = ^sum T { used(_, T) }", "sum takes numbers"),
        ("p(^Tol) :- used(_, Tool). p(X)", 'variable Tol is unbound; did you mean "Tool"?'),
        ("p(X) :- not used(^X, _). p(X)", "variable X is unbound"),
        ("used(A, _), not used(A, ^T)", 'bind it outside the "not", or write _'),
        ("X = lower(^Y)", "variable Y is unbound"),
        ("^X > 1", "variable X is unbound"),
        ("p(^_) :- used(_, _). p(X)", '"_" has no value'),
        ("used(A, T), T != ^null", "write atom(column: null)"),
        ("p(A) :- used(A, _), not ^q(A). q(A) :- p(A). p(A)", 'negation: "p" depends on itself by way of "q"'),
        ("p(1). p(N) :- N = count { ^p(_) }. p(N)", "recursion through an aggregate"),
        ("^p(X) :- p(X). p(X)", "add one that starts it off"),
        ("N = ^cuont { used(_, _) }", 'did you mean "count"?'),
        ("N = ^first T { used(_, T) }", "first X by Key"),
        ("N = ^count { used(_, _) ; wide(n: _) }", "cannot choose between atoms"),
        ('used(_, T), matches(T, ^"(?=a)")', "bad regular expression"),
        ('wide(j: J), field(J, ^"a[", X)', "bad JSON path"),
        ("used(_, T), ^capture(T, X)", "write capture(text, regex, Result)"),
        ('X = ^lowr("a")', 'did you mean "lower"?'),
        ("used(A, ^bash)", 'write "bash" for text'),
        ("^Used(A, T)", 'did you mean "used"?'),
        ("^select * from used", 'use "etl sql"'),
        ("used(A, T^", 'unexpected end of text; expected ")"'),
        ('used(A, ^"Bash)', "not closed"),
        ("used(A, T), ^!used(T, A)", 'write negation as "not"'),
        ("p(A) :- used(A, _).^", "end it with one, as in ?- p(...)"),
        ("^", "the query has no goal"),
        ("?- used(A, _). ^?- used(B, _).", "a query has one goal"),
        ("X = ^99999999999999999999", "too large"),
    ],
)
def test_refusals(con, marked, message):
    found = refusal(con, marked.replace("^", ""))
    assert found.startswith(f"query:1:{marked.index('^') + 1}: ")
    assert message in found


def test_the_faults_of_all_clauses_come_at_once_and_without_echoes(con):
    found = refusal(con, "p(A) :- usd(A, _).\nq(A) :- used(A).\n?- p(A), q(A).")
    assert [line.split(":")[1] for line in found.splitlines() if line.startswith("query")] == ["1", "2"]


@pytest.mark.parametrize(
    "datalog",
    [
        "X = " + "lower(" * 5000 + '"a"' + ")" * 5000,
        "not " * 5000 + "used(_, _)",
        "X = 1" + " + 1" * 5000,
        ", ".join(["used(_, _)"] * 1000),
        ", ".join(["(used(_, _) ; used(_, _))"] * 20),
        "X0 = 1, " + ", ".join(f"X{n + 1} = X{n} + X{n}" for n in range(60)),
        "X0 = 1, " + ", ".join(f"X{n + 1} = X{n} + 1" for n in range(190)) + ", Y > 0",
        "N = count { " * 19 + "X > 1" + " }" * 19,
        " " * 300_000,
        'X = "\ud800"',
    ],
    ids=lambda datalog: ascii(datalog[:20]),
)
def test_monstrous_programs_are_refused(con, datalog):
    assert refusal(con, datalog)


WORDS = ["used", "wide", "p", "X", "Y", "_", "1", '"a"', "not", "in", "by", "count", "null", "n:", ":-", "?-", "!="]


@given(st.text() | st.lists(st.sampled_from([*WORDS, *"()(),,.;[]{}=<+-\"'\\%\n"]), max_size=25).map(" ".join))
def test_no_text_gives_a_traceback(con, text):
    with suppress(EtlError):
        assert isinstance(solve(con, text, limits=Limits(rounds=5)).rows, list)


def calls(terms):
    arguments = st.lists(terms, min_size=1, max_size=3).map(", ".join)
    return st.builds("{}({})".format, st.sampled_from(sorted(ATOM_NAMES)), arguments)


leaves = st.sampled_from([*"NFTTTLJSXK", "1", "-1", '"a"', '"(a)"', '""', "true", "[]", "[T]"])
terms = leaves | calls(leaves) | st.builds("{} {} {}".format, leaves, st.sampled_from("+/"), leaves)
conditions = st.recursive(
    calls(leaves) | st.builds("{} {} {}".format, st.just("X") | leaves, st.sampled_from(["=", "=", "<", "in"]), terms),
    lambda inner: (
        st.builds("not ({})".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from(",;"), inner)
        | st.builds("wide(t: {}), {}".format, leaves, inner)
        | st.builds(
            "K = {} {} {{ {} }}".format,
            st.sampled_from(sorted(AGGREGATES)),
            st.sampled_from([*"NTLX", "T by F"]),
            inner,
        )
    ),
    max_leaves=3,
)


@given(st.lists(conditions, min_size=5, max_size=5))
def test_whatever_passes_the_checker_is_valid_sql(con, bodies):
    for body in bodies:
        with suppress(DatalogError, LimitError):
            assert isinstance(solve(con, f"wide(N, F, T, L, J, S), {body}").rows, list)
