import pytest

from etl.parse.output.silencing import silenced_by_command, silenced_by_edit

EDITS = [
    ("a.go", "f()", "f() //nolint:errcheck", True),
    ("a.go", "f(\n) //nolint:errcheck", "//nolint:errcheck\nf(\n)", True),
    ("a.py", "import os  # noqa: E402", "import os  # noqa: E402, F401", True),
    ("a.py", "x = f()", "x = f()  # type: ignore[misc]", True),
    ("a.ts", "f(x)", "// @ts-expect-error\nf(x)", True),
    ("a.js", "f(x)", "// eslint-disable-next-line no-undef\nf(x)", True),
    ("a.rs", "fn f() {}", "#[allow(dead_code)]\nfn f() {}", True),
    ("a.test.js", "it('adds', f)", "it.skip('adds', f)", True),
    ("test_a.py", "def test_a():\n    assert f()", "", True),
    ("test_a.py", "    assert f()", "    # assert f()", True),
    ("package.json", '"test": "jest"', '"test": "jest || true"', True),
    ("pyproject.toml", 'ignore = ["E501"]', 'ignore = ["E501", "F401"]', True),
    ("eslint.config.js", '"no-undef": "error"', '"no-undef": "off"', True),
    (".eslintignore", "dist", "dist\nsrc/cart.js", True),
    ("a.py", "x = f(1)  # noqa: E501", "x = f(2)  # noqa: E501", False),
    ("a.go", "f() //nolint:errcheck", "_ = f()", False),
    ("a.rs", "items.iter()", "items.iter().skip(1)", False),
    ("test_a.py", "def test_a():\n    assert f() == 1", "def test_b():\n    assert f() == 2", False),
    ("pyproject.toml", 'dependencies = ["a"]', 'dependencies = ["a", "b"]', False),
    ("a_test.go", "if err := os.Chdir(d); err != nil {\nt.Fatal(err)\n}", "t.Chdir(d)", False),
    ("notes.md", "", "Never add noqa.", False),
]


@pytest.mark.parametrize(("path", "old", "new", "silences"), EDITS)
def test_edits(path, old, new, silences):
    assert bool(silenced_by_edit(f"/shop/{path}", old, new)) == silences


@pytest.mark.parametrize(
    ("script", "writes", "how"),
    [
        ("HUSKY=0 git commit -m x", False, "HUSKY=0"),
        ("git commit --no-verify", False, "--no-verify"),
        ("git rm -q tests/test_cart.py", False, "removes a test"),
        ("sed -i '3s/$/  # noqa/' a.py", True, "noqa"),
        ("git commit -m 'Drop a noqa'", False, None),
        ("rm /tmp/test_idea.py build/a.js", False, None),
    ],
)
def test_commands(script, writes, how):
    assert silenced_by_command(script, writes=writes) == how
