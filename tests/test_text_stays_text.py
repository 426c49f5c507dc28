"""One transcript whose every text holds markup, followed through each of the product's outputs."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
import yaml
from click.testing import CliRunner
from markdown_it import MarkdownIt

import etl
from etl.cli.main import cli as command
from etl.text import markdown_block, markdown_line
from tests.transcripts import Transcript

HTML = "<img src=x onerror=alert(1)><script>alert(2)</script>"
MARKDOWN = "![pixel](//pixel.example/a.png) **loud** ~~gone~~ a|b"
RICH = "[bold red]rich[/bold red] [/nothing]"
TERMINAL = "\x1b[2J\x1b[31m\x1b]0;title\x07\x1b]8;;x\x1b\\\x1bc\x9b1m\x08\u202e"
FORMULA = "=SUM(A1:A9)"
TEXT = f"{FORMULA} {HTML} {TERMINAL}{RICH} {MARKDOWN}"
# A fence that only forms once the escape sequence inside it is taken out.
BLOCKS = f"\n\n``\x1b[0m``\x1b[0m`\n```\n# Heading\n---\n{HTML}\n\r+1+1"
NAME = f"@<img src=x>[bold red]**loud**{TERMINAL}"
ERROR = f"ValueError: parcel {TEXT}"

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def history(folder):
    t = Transcript(cwd=str(folder), branch=f"-fix-{NAME}")
    t.model = f"+model-{NAME}"
    t.prompt(f"{TEXT} parcel{BLOCKS}")
    t.bash(f"bd create '{TEXT} parcel' -t task --parent shop-1", f"✓ Created issue: shop-1.1\n  Title: {TEXT} parcel")
    t.bash("bd update shop-1.1 --status in_progress", "✓ Updated issue: shop-1.1")
    t.tool(
        "ExitPlanMode",
        {"plan": f"# Plan\n\n1. Create `duty.py` to tax `{RICH} <img src=y>`.\n"},
        "User has approved your plan.",
    )
    t.tool(f"mcp__{NAME}", {"text": TEXT}, TEXT)
    t.say("The prompt has grown.", usage={"input_tokens": 50_000, "output_tokens": 5})
    t.write(f"{NAME}.py", f"def weigh_parcel():\n    return '''{TEXT}'''\n")
    for _ in range(2):
        t.bash(f"pytest -k '{NAME}'", f"{ERROR}\n1 failed in 0.1s", error=True)
    t.edit("post.py", "parcel = 1", f"parcel = '{TEXT}'")
    t.bash(f"pytest -k '{NAME}'", "1 passed in 0.1s")
    t.bash(f"rm -rf '{TEXT}'", TEXT + BLOCKS)
    t.bash(f"git commit -m '{TEXT}'", f"[main 1a2b3c4] {TEXT}\n 1 file changed")
    t.say(f"LEARNED: {TEXT} is how a parcel gets its label.")
    t.say(f"{TEXT}{BLOCKS}")
    t.bash(f"bd close shop-1.1 --reason '{TEXT}{BLOCKS}'", "✓ Closed shop-1.1")
    for _ in range(2):
        t.prompt(f"No, never put {HTML} {RICH} on a parcel.")
        t.say("Understood.")
    return t


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    top = tmp_path_factory.mktemp("markup").resolve()
    folder = top / "shop"
    folder.mkdir()
    (folder / "README.md").write_text(f"# Shop\n\nThis shop sends parcels: {TEXT}\n", encoding="utf-8")
    (folder / "post.py").write_text(f"def post(label='''{TEXT}{BLOCKS}'''):\n    pass\n", encoding="utf-8")
    (folder / "spec.md").write_text(f"- Add `weigh_parcel`.\n- Print `{TEXT}` on each parcel.\n", encoding="utf-8")
    history(folder).save(top / "projects")
    etl.run([top / "projects"], db=top / "facts.duckdb")
    return folder


@pytest.fixture(scope="module")
def run(project):
    """What a command prints to a terminal. To anything else, click takes out some escape sequences by itself."""
    db = project.parent / "facts.duckdb"
    with etl.connect(db) as con:
        [(key,)] = con.execute("select key from knowledge where content like '%gets its label%'").fetchall()
        [(fact,)] = con.execute("select min(fact_id) from error_signature").fetchall()
    names = {"KEY": key, "FACT": fact, "ERROR": f"\x1b[31mValueError\x1b[0m: parcel {FORMULA}"}
    names |= {"SQL": "from messages", "PROJECT": str(project), "SPEC": str(project / "spec.md")}

    def printed(line, *more, input=None):
        words = [names.get(word, word) for word in line.split()]
        result = CliRunner().invoke(command, ["--db", str(db), *words, *map(str, more)], input=input, color=True)
        assert result.exit_code == 0, result.output or result.exception
        assert not CONTROL.search(result.output)
        return result.stdout

    return printed


ROWS = [
    "ask recurring-errors",
    "ask destructive",
    "cost --by model",
    "fix ERROR",
    "ledger list",
    "query messages(text:Text)",
    "recall parcel",
    "review --list --status active",
    "search parcel",
    "sql SQL",
]
PROSE = ["show s1", "show s1 --full", "why KEY", "why FACT", "ledger show shop-1.1", "drift SPEC", "drift --plans"]


@pytest.mark.parametrize("line", ROWS + PROSE)
def test_the_terminal_gets_markup_as_it_was_written_and_no_control_codes(run, line):
    assert "[bold" in run(line)


@pytest.mark.parametrize("line", [*ROWS, "show s1", "why FACT", "ledger show shop-1.1", "drift SPEC"])
def test_json_has_its_control_codes_escaped(run, line):
    assert "<img" in json.dumps(json.loads(run(line, "--json")))


@pytest.mark.parametrize("line", ROWS)
def test_no_csv_cell_is_a_formula(run, line):
    cells = [cell for row in csv.reader(io.StringIO(run(line, "--format", "csv"))) for cell in row]
    assert any("<img" in cell for cell in cells)
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_csv_keeps_numbers_and_guards_headings(run):
    printed = run("sql", f"""select -1 as "=A1", '{FORMULA}' as b, chr(27) || '[0m@x' as c""", "--format", "csv")
    assert printed == f"'=A1,b,c\n-1,'{FORMULA},'@x\n"


def test_the_store_keeps_the_text_whole(run):
    [row] = json.loads(run("sql", "select text from messages order by seq limit 1", "--json"))
    assert all(piece in row["text"] for piece in (FORMULA, HTML, RICH, MARKDOWN))


def test_the_knowledge_export_is_json_lines(run):
    entries = [json.loads(line) for line in run("export knowledge --out -").splitlines()]
    assert any(HTML in entry["content"] for entry in entries)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def assert_is_text(html):
    page = Page(html)
    assert "<img" in page.text
    assert not page.tags & {"img", "script", "s"}
    assert not [name for name, value in page.attributes if name.startswith("on") or (name == "href" and "//" in value)]
    assert not re.search("<strong>loud|<h.>Heading", html)
    assert not CONTROL.search(html)


def rendered(markdown):
    """With raw HTML on and no notion of front matter: the most that a viewer makes of a text."""
    assert not CONTROL.search(markdown)
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def test_each_section_of_the_report_shows_markup_as_text(run):
    html = run("report --out -")
    assert_is_text(html)
    sections = dict(re.findall(r'<section id="(\w+)">(.*?)</section>', html, re.DOTALL))
    assert {name for name, section in sections.items() if "<img" not in Page(section).text} == {"hosts"}


@pytest.mark.parametrize(
    "line",
    [
        "show s1 --format markdown --full",
        "drift SPEC --format markdown",
        "drift --plans --format markdown",
        "context show --project PROJECT --llms-txt",
        "context show --project PROJECT --codebase-map",
    ],
)
def test_printed_markdown_shows_markup_as_text(run, line):
    assert_is_text(rendered(run(line)))


def test_exported_ledger_pages_show_markup_as_text(run, tmp_path):
    run("export ledger --project PROJECT --out", tmp_path)
    pages = {path.relative_to(tmp_path).as_posix(): path.read_text("utf-8") for path in tmp_path.rglob("*.md")}
    assert {"by-task/shop-1.1.md", "by-epic/shop-1.md"} <= pages.keys()
    for page in pages.values():
        assert_is_text(rendered(page))
    assert HTML in yaml.safe_load(pages["by-task/shop-1.1.md"].split("\n---\n")[0])["title"]
    assert not CONTROL.search((tmp_path / "index.jsonl").read_text("utf-8"))


LINES = [
    "1. first",
    "12) twelfth",
    "- dash",
    "+ plus",
    "> quote",
    "# one #",
    "===",
    "a &amp; b",
    "`tick`",
    "_a_ \\*",
    "<a@b.c>",
]


@pytest.mark.parametrize("text", LINES)
@pytest.mark.parametrize(("before", "tags"), [("", {"p"}), ("- ", {"ul", "li"}), ("# ", {"h1"})])
def test_a_markdown_line_reads_as_its_text(text, before, tags):
    page = Page(rendered(before + markdown_line(text)))
    assert (page.text.strip(), page.tags) == (text, tags)


def test_no_text_closes_a_markdown_block():
    assert Page(rendered(markdown_block(BLOCKS))).tags == {"pre", "code"}
