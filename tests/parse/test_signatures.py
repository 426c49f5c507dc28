import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.parse.output.errors import failures
from etl.parse.signatures import MAX_SIGNATURES

JAVAC = "Cart.java:7: error: cannot find symbol\n  x\n  ^\n  symbol:   {}\n  location: class Cart\n1 error"
RUSTC = "error[E0308]: mismatched types\n --> src/a.rs:2:5\n  |\n2 |     x\n  |     ^ expected `{}`, found `i8`"
RUFF = "unformatted: File would be reformatted\n --> {}:1:2"
TRACEBACK = 'File "/a/stats.py", line 3, in {}\n    return a / b\nZeroDivisionError: division by zero'


def signed(text):
    return [failure.signature for failure in failures(text)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "src/a.ts(6,33): error TS2307: Cannot find module 'x'.",
            "web/b.ts:1:2 - error TS2307: Cannot find module 'x'.",
        ),
        ("./a/b.go:12:3: undefined: serve", "main.go:7:1: undefined: serve"),
        ("E       KeyError: 'port'", "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'port'"),
        ("FAILED tests/test_a.py::test_b - KeyError: 'port'", "KeyError: 'port'"),
        ("bash: line 3: jq: command not found", "zsh: command not found: jq"),
        ("sh: 1: jq: not found", "(eval):1: command not found: jq"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 10.0.0.7:6543"),
        ("panic: bad pointer 0xc000123 in run", "\x1b[31mpanic: bad pointer 0xdeadbeef in run\x1b[0m"),
        ("2026-01-02T03:04:05Z ERROR lock held for 3.2s", "[11:12:13] ERROR lock held for 40ms"),
        ("OSError: cannot open /home/a/x.db", r"OSError: cannot open C:\Users\b\y.db"),
        ("fatal: bad object 3b48412", "Exit code 128\nfatal: bad object 9f00a1c7d"),
        ("--- FAIL: TestSync (0.01s)", "    --- FAIL: TestSync/empty (2.50s)"),
        ("the daemon is asleep", "Exit code 1\nthe daemon is asleep"),
    ],
)
def test_one_error_has_one_signature(one, other):
    assert len(signed(one)) == 1
    assert signed(one) == signed(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'torch'"),
        ("Error: Cannot find module '@a/one'", "Error: Cannot find module '@a/two'"),
        ("error[E0308]: mismatch", "error[E0309]: mismatch"),
        ("Error: request failed with status 404", "Error: request failed with status 500"),
        ("CONFLICT (content): Merge conflict in src/cart.py", "CONFLICT (content): Merge conflict in src/tax.py"),
        ("cat: etc/a.conf: No such file or directory", "cat: etc/b.conf: No such file or directory"),
        ("Error: Cannot find module './cart'", "Error: Cannot find module './tax'"),
        (JAVAC.format("variable rate"), JAVAC.format("method round(int)")),
        ("A.java:3: error: ';' expected", "B.java:3: error: ';' expected"),
        (RUSTC.format("u32"), RUSTC.format("String")),
        ("Would reformat: a.py", "Would reformat: b.py"),
        ("[warn] src/a.ts", "[warn] src/b.ts"),
        (RUFF.format("a.py"), RUFF.format("b.py")),
        (
            "a.go:3:1: Error return value is not checked (errcheck)",
            "b.go:3:1: Error return value is not checked (errcheck)",
        ),
        (TRACEBACK.format("mean"), TRACEBACK.format("ratio")),
        ("E   assert 3 == 4", "E   assert 5 == 6"),
    ],
)
def test_different_errors_differ(one, other):
    assert signed(one)
    assert set(signed(one)).isdisjoint(signed(other))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Exit code 1",
        "a.c:1:2: warning: unused, not an error",
        "Found 3 errors.",
        "/a/b/c.txt",
        "a.txt b\nerror.ts c\nsome more",
        "Ubuntu 24.04 LTS",
        "Welcome to Ubuntu 22.04.4 LTS (GNU/Linux 5.15.0 x86_64)\nUnauthorized access is prohibited.",
        "Pre-commit validation failed:",
        "Error: Process completed with exit code 1.",
        "Compiled with 0 errors",
    ],
)
def test_no_signature(text):
    assert signed(text) == []


def test_line_is_as_printed_and_the_count_is_bounded():
    found = failures("\n".join(f"  a.go:1:2: undefined: name{letter}" for letter in "abcdefghij"))
    assert len(found) == MAX_SIGNATURES
    assert found[0][:2] == ("undefined: namea", "a.go:1:2: undefined: namea")


@given(
    st.lists(st.sampled_from([*"/\\:. \n1a[(é", "Error: ", "E  ", "a.py", "0x1", "12:00:00"]), max_size=40).map("".join)
)
def test_any_text(text):
    assert all(failure.signature and failure.line for failure in failures(text))


def test_hooks_can_import_it_without_heavy_libraries():
    code = "import sys, etl.parse.output.errors as s; s.failures('Error: x'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"duckdb", "pydantic", "tree_sitter"}.isdisjoint(loaded)
