"""Each runner's failure is told from the same test with other values, and from another test with the same."""

# ruff: noqa: E501
import pytest

from etl.parse.output.errors import failures, verdicts
from etl.parse.signatures import likeness
from etl.tables import pattern, table

STRICT = "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n\nGOT !== 40\n"
OUTPUTS = [
    ("pytest", "____ test_NAME ____\nE       assert GOT == 40\nE        +  where GOT = f()\n=== summary ===\nFAILED t/test_a.py::test_NAME - assert GOT == 40"),
    ("pytest", "SUBFAILED[big] (n=1) test_a.py::T::test_NAME - AssertionError: GOT != 40"),
    ("unittest", 'FAIL: test_NAME (a.T.test_NAME)\n------\n  File "a.py", line 5, in test_NAME\nAssertionError: GOT != 40\nRan 1 test in 0.1s\nFAILED (failures=1)'),
    ("unittest", "FAIL: test_NAME (a.T)\nAssertionError: GOT != 40"),
    ("jest", "  ✕ NAME (3 ms)\n  ● cart › NAME\n\n    expect(received).toBe(expected)\n\n    Expected: 40\n    Received: GOT\n    > 2 | x\n    at Object.toBe (a.test.js:2:4)"),
    ("jest", "  ● NAME\n\n    expect(received).toEqual(expected)\n\n    - Expected  - 1\n    + Received  + 1\n\n    Object {\n    -   n: 40,\n    +   n: GOT,\n    }"),
    ("vitest", " FAIL  src/a.test.ts > cart > NAME\nAssertionError: expected GOT to be 40\n ❯ src/a.test.ts:2:4"),
    ("mocha", f"  cart\n    1) NAME\n\n  0 passing (2ms)\n  1 failing\n\n  1) cart\n       NAME:\n\n      {STRICT}"),
    ("playwright", "  1) [chromium] › e2e/a.spec.ts:3:5 › NAME ────\n\n    Error: expect(received).toBe(expected)\n\n    Expected: 40\n    Received: GOT"),
    ("bun test", "a.test.ts:\n2 | expect(f()).toBe(40)\n      ^\nerror: expect(received).toBe(expected)\n\nExpected: 40\nReceived: GOT\n\n   at <anonymous> (/a.test.ts:2:4)\n(fail) NAME [0.2ms]"),
    ("node --test", "not ok 1 - NAME\n  ---\n  error: |-\n    Expected values to be strictly equal:\n\n    GOT !== 40\n\n  code: 'ERR_ASSERTION'\nnot ok 1 - cart\n  ---\n  failureType: 'subtestsFailed'\n  error: '1 subtest failed'"),
    ("node --test", f"▶ cart\n  ✖ NAME (1.5ms)\n    {STRICT}\n✖ cart (3.1ms)\nℹ fail 1"),
    ("deno test", "NAME => ./a_test.ts:3:6\nerror: AssertionError: Values are not equal.\n  [Diff] Actual / Expected\n-   GOT\n+   40"),
    ("go test", "--- FAIL: TestNAME (0.00s)\n    --- FAIL: TestNAME/big (0.00s)\n        a_test.go:9: got GOT, want 40\n        a_test.go:12: cleaning up\nFAIL"),
    ("go test", "=== RUN   TestOk\n    a_test.go:3: got here\n--- PASS: TestOk (0.00s)\n=== RUN   TestNAME\n    a_test.go:9: got GOT, want 40\n--- FAIL: TestNAME (0.00s)\nFAIL"),
    ("go test", "--- FAIL: TestNAME (0.00s)\n    a_test.go:9: \n \tError Trace:\t/a/a_test.go:9\n \tError:  \tNot equal: \n \t\texpected: 40\n \t\tactual  : GOT\n \tTest: \tTestNAME"),
    ("cargo test", "test a::NAME ... FAILED\nfailures:\n---- a::NAME stdout ----\nthread 'a::NAME' panicked at src/a.rs:3:2:\nassertion `left == right` failed\n  left: GOT\n right: 40\nfailures:\n    a::NAME\ntest result: FAILED. 0 passed"),
    ("rspec", "  1) Cart NAME\n     Failure/Error: expect(f).to eq(40)\n\n       expected: 40\n            got: GOT\nFinished in 1s\n1 example, 1 failure\nrspec ./spec/a_spec.rb:3 # Cart NAME"),
    ("minitest", "  1) Failure:\nCartTest#test_NAME [test/a_test.rb:5]:\nExpected: 40\n  Actual: GOT"),
    ("mix test", "  1) test NAME (CartTest)\n     test/a_test.exs:4\n     Assertion with == failed\n     code:  assert f() == 40\n     left:  GOT\n     right: 40\n1 test, 1 failure"),
    ("maven", "[ERROR] org.a.CartTest.NAME -- Time elapsed: 0.02 s <<< FAILURE!\norg.opentest4j.AssertionFailedError: expected: <40> but was: <GOT>\n\tat org.a.CartTest.NAME(CartTest.java:9)\n[ERROR]   CartTest.NAME:9 expected: <40> but was: <GOT>"),
    ("gradle", "CartTest > NAME() FAILED\n    org.opentest4j.AssertionFailedError: expected: <40> but was: <GOT>"),
    ("sbt", "[info] - NAME *** FAILED ***\n[info]   GOT did not equal 40 (CartSpec.scala:9)"),
    ("dotnet test", "  Failed Shop.CartTest.NAME [3 ms]\n  Error Message:\n   Assert.Equal() Failure: Values differ\nExpected: 40\nActual:   GOT\n  Stack Trace:\nFailed!  - Failed: 1"),
    ("phpunit", "1) Tests\\CartTest::testNAME\nFailed asserting that GOT is identical to 40.\nFAILURES!"),
]  # fmt: skip


def failure(output, name="adds", got="39"):
    [found] = verdicts(output.replace("NAME", name).replace("GOT", got))
    return found


@pytest.mark.parametrize(("runner", "output"), OUTPUTS)
def test_a_failure_has_its_test_and_its_values(runner, output):
    found = failure(output)
    assert (found.runner, "adds" in found.subject, "39" in found.message) == (runner, True, True)
    assert likeness(found, failure("\x1b[31m" + output.replace("\n", "\r\n"))) == "signature"
    assert likeness(found, failure(output, name="sums")) is None
    assert likeness(found, failure(output, got="17")) is None
    assert pattern("errors", "cues").search(output)


def test_every_runner_has_a_case():
    assert {runner for runner, _ in OUTPUTS} == set(table("runners"))


@pytest.mark.parametrize(
    ("case", "left"),
    [
        (0, "FAILED t/test_a.py::test_adds - assert 39 =..."),
        (0, "____ test_adds ____\nE       assert 39 == 40"),
        (2, '  File "a.py", line 5, in test_adds\nAssertionError: 39 != 40\nRan 1 test in 0.1s\nFAILED (failures=1)'),
        (4, "    at Object.toBe (a.test.js:2:4)\nTests:       1 failed, 1 total"),
        (13, "--- FAIL: TestAdds (0.30s)".replace("Adds", "adds")),
        (16, "failures:\n    a::adds\n\ntest result: FAILED. 0 passed"),
    ],
)
def test_what_a_filter_leaves_is_still_that_failure(case, left):
    assert likeness(failure(OUTPUTS[case][1]), failure(left)) == ("test" if "adds" in left else "place")


def test_an_exception_that_names_its_cause_is_the_same_in_every_test():
    def signatures(error):
        return {failures(f"FAILED a.py::{name} - {error}")[0].signature for name in ("test_a", "test_b")}

    assert signatures("KeyError: 'vat'") == {"KeyError: 'vat'"}
    assert len(signatures("IndexError: list index out of range")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "● nginx.service - A web server\n   Active: failed",
        "● Console\n  console.log\n  at a (a.js:1:1)",
        "1) Install it:\n2) Run it:",
    ],
)
def test_lists_and_bullets_are_no_tests(text):
    assert verdicts(text) == []


def test_a_test_file_that_does_not_compile_is_no_failed_test():
    assert failure("./a_test.go:15:3: undefined: rate\nFAIL\tshop [build failed]").signature == "undefined: rate"


def test_a_lone_test_keeps_what_it_said_when_a_filter_cut_its_title():
    tail = "E   OSError: connection failed\nERROR t/test_a.py::test_db\n1 error in 0.4s"
    assert failure(tail).signature == failure(f"____ ERROR at setup of test_db ____\n{tail}").signature
    assert failure(tail).message == "OSError: connection failed"
    assert [one.message for one in failures(f"{tail}\nERROR t/test_a.py::test_other")] == ["", ""]
