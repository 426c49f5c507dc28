import pytest

from etl import tables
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
    ("pyproject.toml", '"E501",', '"E501",\n"F401",', True),
    ("pyproject.toml", 'select = ["E", "F"]', 'select = ["E"]', True),
    (".golangci.yml", "- errcheck", "# - errcheck", True),
    (".eslintrc.js", "'no-undef': 2", "'no-undef': 0", True),
    ("tsconfig.json", '"noUnusedLocals": true,', "", True),
    ("a.js", "f(x)", "/* eslint no-undef: off */\nf(x)", True),
    ("a.go", "f()", "//revive:disable-next-line\nf()", True),
    ("a.py", "import os", "# ruff: disable[F401]\nimport os", True),
    ("a.ts", "f(x)", "f(x as any)", True),
    ("Makefile", "\tgolangci-lint run", "\t-golangci-lint run", True),
    ("a.test.js", "expect(f()).toBe(1)", "try { expect(f()).toBe(1) } catch {}", True),
    ("a_test.go", "func TestSum(", "func xTestSum(", True),
    ("a.js", "rows", "list.skip(n); count.only; result.todo", False),
    ("a.cs", "rows", "list.Skip(n)", False),
    ("a.go", "f()", "g() // if it has any effect, same as any other row", False),
    ("tsconfig.json", '"target": "ES5"', '"target": "ES2022"', False),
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


@pytest.mark.parametrize("marker", [r"\bпропуск\b", r"#\s{,3}пропуск", r"(п)ро\1уск"])
def test_a_packs_marker_means_what_it_means_to_python(marker):
    tables.use({"silencing": [{"markers": [marker]}]})
    try:
        assert silenced_by_edit("a.py", "f()", "f()  # пропуск")
    finally:
        tables.use({})
