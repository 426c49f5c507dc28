"""The manual says what the code does."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

import etl

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
REFERENCE = runpy.run_path(str(ROOT / "docs" / "reference" / "make.py"))
# The columns that tell one row of each public view from another, as its first line promises.
GRAINS = {
    "actions": "action_id",
    "beads": "project, id",
    "commits": "project, hash, action_id",
    "facts": "fact_id",
    "file_activity": "project, path",
    "file_edits": "action_id, path",
    "knowledge": "project, key",
    "ledger": "project, id",
    "ledger_spans": "session_id, from_seq",
    "messages": "message_id",
    "occurrences": "kind, id, session_id",
    "responses": "response_id",
    "sessions": "session_id",
    "sources": "file",
    "subagents": "session_id, thread",
    "tasks": "task_id",
    "usage": "response_id",
}


def test_the_reference_is_current():
    outdated = [
        name
        for name, text in REFERENCE["pages"]().items()
        if (ROOT / "docs/reference" / name).read_text("utf-8") != text
    ]
    assert not outdated, "run: python docs/reference/make.py"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8")) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert set(PAGES[1:]) <= {ROOT / link for link in links[PAGES[0]]}


def test_links_lead_to_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page, *link) for page in PAGES for link in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text("utf-8"))
    ]
    assert [
        (page.name, anchor) for page, file, anchor in links if anchor not in anchors(page.parent / (file or page))
    ] == []


def test_the_readme_shows_what_its_commands_print(cli, example_db):
    """A line of "…" stands for any lines. .ci/run runs the other commands too."""
    [session, *_] = re.findall(r"```console\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    shown = re.findall(r"^\$ etl (.*)\n((?:[^$\n].*\n)+)", session, re.MULTILINE)
    assert len(shown) >= 3
    for command, output in shown:
        printed = re.sub(r"\n+", "\n", cli(*shlex.split(command), "--db", example_db).stdout)
        assert re.fullmatch(".*".join(map(re.escape, output.split("…\n"))), printed, re.DOTALL), printed


@pytest.mark.slow
def test_the_manuals_rules_views_and_words_pass_the_check(cli, tmp_path):
    files = {
        ("rules", "toml"): ["cluster.toml", "first.toml"],
        ("packs", "toml"): ["sql.toml", "entry.toml", "counts.toml"]
        + [f"rules/tables/{name}.toml" for name in ("operations", "runners", "errors")],
        ("packs", "sql"): ["queries/call_counts.sql", "queries/questions/busiest.sql"],
    }
    for (page, language), names in files.items():
        blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.DOTALL)
        for name, block in zip(names, blocks[: len(names)], strict=True):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(block, encoding="utf-8")
    assert "Errors: 0. Warnings: 0." in cli("rules", "check", tmp_path).output


@pytest.mark.parametrize("store", ["example_db", pytest.param("corpus_db", marks=pytest.mark.slow)])
def test_views_keep_their_grain(request, store):
    assert GRAINS.keys() <= REFERENCE["public_views"]().keys()
    with etl.connect(request.getfixturevalue(store)) as con:
        for view, key in GRAINS.items():
            rows, keys = con.execute(f"select count(*), count(distinct row({key})) from {view}").fetchall()[0]
            assert rows == keys > 0, view
