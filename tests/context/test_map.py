import pytest

from etl.context.codebase_map import render_map
from etl.context.definitions import definitions
from etl.context.history import Activity
from etl.context.tree import list_files


def checkout(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def map_of(root, activity=None, budget=16_000):
    return render_map(root, list_files(root), activity or {}, budget)


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        (
            "a.py",
            "@dataclass\nclass Café(Base):\n  async def add(\n    self, n,\n  ) -> int:\n    def inner(): ...\nx = 1",
            ["class Café(Base)", "async def add(self, n) -> int"],
        ),
        (
            "a.js",
            "export default class A { go(x) {} }\nconst f = async (a) => a\nconst n = 1\nexports.g = function (b) {}",
            ["export class A", "go(x)", "const f = async (a)", "exports.g = function (b)"],
        ),
        (
            "a.ts",
            "export interface I { a: 1 }\ntype T = 1 | 2\nexport function f(a: T): void {}\nexport const c = make()",
            ["export interface I", "type T = 1 | 2", "export function f(a: T): void", "export const c"],
        ),
        ("a.tsx", "export const Page = () => <p>hi</p>", ["export const Page = ()"]),
        (
            "a.go",
            "package a\ntype (\n  S struct { a int }\n  N int\n)\nfunc (s *S) Run() error { return nil }",
            ["type S struct", "type N int", "func (s *S) Run() error"],
        ),
        (
            "a.rs",
            "pub struct S { a: u8 }\nimpl S { pub fn new() -> Self { todo!() } }\nmod tests { fn t() {} }",
            ["pub struct S", "impl S", "pub fn new() -> Self"],
        ),
        ("broken.py", "def whole(): ...\ndef (((", ["def whole()"]),
    ],
)
def test_definitions(path, source, expected):
    assert [found.signature for found in definitions(path, source)] == expected


def test_ignored_files_are_left_out(tmp_path):
    ignores = {
        ".gitignore": "*.log\r\n/build/\r\n!\r\n",
        "app/.gitignore": "!kept.log\nlocal.py",
        ".git/info/exclude": "mine",
    }
    names = "a.log build/a.py app/build/b.py app/kept.log app/local.py local.py mine .env node_modules/x.js"
    checkout(tmp_path, ignores | dict.fromkeys([*names.split(), "other/.git/HEAD", "other/a.py", "llms.txt"], ""))
    (tmp_path / "loop").symlink_to(tmp_path)
    assert list_files(tmp_path) == ["app/build/b.py", "app/kept.log", "local.py"]


def test_entry_points(tmp_path):
    files = {
        "pyproject.toml": '[project.scripts]\nshop = "shop.cli:main"',
        "web/package.json": '{"bin": "cli.js", "scripts": []}',
        "bad/package.json": "{",
        "cmd/serve.go": "package main\nfunc main() {}",
        "src/main.rs": "fn main() {}",
        "tool.py": 'if __name__ == "__main__": ...',
        "tests/test_tool.py": 'if __name__ == "__main__": ...',
    }
    section = map_of(checkout(tmp_path, files)).split("```")[1]
    assert section.splitlines()[1:] == [
        "pyproject.toml: command shop = shop.cli:main",
        "web/package.json: bin = cli.js",
        "tool.py: Python script",
        "cmd/serve.go: Go program",
        "src/main.rs: Rust program",
    ]


@pytest.mark.parametrize("budget", [850, 2_000, 9_000])
def test_the_budget_goes_to_the_files_that_sessions_used(tmp_path, budget):
    checkout(tmp_path, {f"src/p{n % 20}/m{n}.py": f"def función_{n}(a, b): ..." for n in range(400)})
    text = map_of(tmp_path, {"src/p19/m399.py": Activity(1, 5, 2), "src/p18/m398.py": Activity(2, 0, 1)}, budget)
    assert budget * 0.7 < len(text.encode()) <= budget
    assert text.index("función_399") < text.index("función_398") < text.index("función_0")
    assert "files not listed" in text


def test_other_languages_and_unreadable_sources_are_still_in_the_tree(tmp_path):
    checkout(tmp_path, {"lib/cart.ex": "defmodule Cart", "```\n# odd.txt": ""})
    (tmp_path / "binary.py").write_bytes(b"\x80\x81")
    assert "```text\n''' # odd.txt\nbinary.py\nlib/  (1 file)\n  cart.ex\n```" in map_of(tmp_path)


def test_private_definitions_give_way_to_public_ones(tmp_path):
    checkout(tmp_path, {"a.py": "def _hidden(): ...\nclass Cart:\n  def add(self): ...", "b.js": "function local() {}"})
    assert map_of(tmp_path).split("```")[-2].splitlines()[1:] == [
        "a.py",
        "     2  class Cart",
        "     3    def add(self)",
        "        … 1 more",
        "b.js",
        "     1  function local()",
    ]
