import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.parse.signatures import MAX_SIGNATURES, signatures


def signed(text):
    return [signature for signature, _ in signatures(text)]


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
    ],
)
def test_different_errors_differ(one, other):
    assert signed(one) != signed(other)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Exit code 1",
        "a.c:1:2: warning: unused, not an error",
        "Found 3 errors.",
        "/a/b/c.txt",
        "a.txt b\nerror.ts c\nsome more",
    ],
)
def test_no_signature(text):
    assert signed(text) == []


def test_line_is_as_printed_and_the_count_is_bounded():
    found = signatures("\n".join(f"  a.go:1:2: undefined: name{letter}" for letter in "abcdefghij"))
    assert len(found) == MAX_SIGNATURES
    assert found[0] == ("undefined: namea", "a.go:1:2: undefined: namea")


@given(
    st.lists(st.sampled_from([*"/\\:. \n1a[(é", "Error: ", "E  ", "a.py", "0x1", "12:00:00"]), max_size=40).map("".join)
)
def test_any_text(text):
    assert all(signature and line in text for signature, line in signatures(text))


def test_hooks_can_import_it_without_heavy_libraries():
    code = "import sys, etl.parse.signatures as s; s.signatures('Error: x'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"duckdb", "pydantic", "tree_sitter"}.isdisjoint(loaded)
