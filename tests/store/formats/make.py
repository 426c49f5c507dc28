"""Make the fixtures of a release that is not out yet: a store of the newest format, and a bundle of it.

    python -m tests.store.formats.make

Once that release is out, its fixtures are never made again.
"""

import json
import lzma
import os
import shutil
import sys
from datetime import datetime
from pathlib import Path

import duckdb

import etl
from etl.cli.main import cli
from etl.store.migrations import steps
from tests.repository.checkouts import Checkout
from tests.transcripts import Transcript

ROOT = Path(__file__).resolve().parents[3]
# The store keeps the paths that it read, so they must say nothing of the machine.
WORK = Path("/tmp/example")
DB = WORK / "store" / "facts.duckdb"
CAUSE = "The label printer skips a page because `feed_lines` counts from one."


def command(*arguments):
    cli([*map(str, arguments), "--db", str(DB)], standalone_mode=False)


def key_of(words):
    with etl.connect(DB) as con:
        return con.execute("select key from knowledge where contains(content, ?)", [words]).fetchall()[0][0]


def load_history():
    """The examples, with every client's, and a small repository with two sessions."""
    shutil.copytree(ROOT / "examples", WORK / "examples")
    labels = Checkout(WORK / "labels")
    labels.commit("Print labels", {"printer.py": "def feed_lines():\n    return range(1, 9)\n"})
    mended = labels.commit("Feed from the first line", {"printer.py": "def feed_lines():\n    return range(0, 9)\n"})
    labels.git("branch", "wide-labels")
    work = Transcript("labels", cwd=str(labels.folder), start="2026-03-02T12:00:00")
    work.prompt("Why does the printer skip a page?")
    work.edit("printer.py", "    return range(1, 9)", "    return range(0, 9)")
    work.bash("git commit -am 'Feed from the first line'", f"[main {mended[:7]}] Feed from the first line")
    work.say(f"{CAUSE}\n\nLEARNED: Label rolls come in two widths.")
    aside = Transcript("aside", cwd=str(labels.folder), start="2026-03-03T12:00:00")
    aside.say("LEARNED: The spare printer stands in the cellar.")
    for session in (work, aside):
        session.save(WORK / "examples" / "projects")
    etl.run([WORK / "examples" / "projects", WORK / "examples" / "agents"], DB)
    etl.add_repository(labels.folder, DB)


def add_an_answer():
    requests, answers = WORK / "requests.jsonl", WORK / "answers.jsonl"
    command("distill", "--session", "labels", "--kind", "knowledge", "--all-projects", "--export", requests)
    item = {"quote": CAUSE, "text": CAUSE, "type": "learned", "worth": "high"}
    answer = {"id": json.loads(requests.read_text())["id"], "model": "example", "answer": {"items": [item]}}
    answers.write_text(json.dumps(answer | {"cost_usd": 0.01, "called_at": datetime(2026, 3, 4).isoformat()}))
    command("distill", "--all-projects", "--import", answers)


def add_verdicts():
    note = etl.remember("Invoices are numbered per country.", type="fact", db=DB, all_projects=True)
    etl.feedback(note.key, "helpful", db=DB)
    command("review", "--accept", key_of("feed_lines"))
    command("review", "--reject", key_of("two widths"), key_of("cellar"))
    etl.forget(session="aside", db=DB)
    etl.check_drift(WORK / "examples" / "spec.md", db=DB, project="/home/dev/bookshop")


def write_fixtures(home):
    bundle = ROOT / "tests" / "team" / f"bundle-of-format-{len(steps())}"
    command("export", "facts", "--all-projects", "--with-text", "--user", "dev", "--out", WORK / "bundle")
    etl.merge(ROOT / "tests" / "team" / "bundle-v1", db=DB)
    with duckdb.connect(DB) as con:
        con.execute("delete from archived.watched_files where not starts_with(path, ?)", [str(WORK)])
        for (table,) in con.sql("select schema_name || '.\"' || table_name || '\"' from duckdb_tables()").fetchall():
            rows = repr(con.sql(f"from {table}").fetchall())
            assert not [path for path in (ROOT, sys.prefix, home) if f"{path}/" in rows], table
    copy = etl.backup(WORK / "copy.duckdb", DB)  # Deleted rows leave no bytes in it.
    Path(__file__).with_name(f"{len(steps())}.duckdb.xz").write_bytes(lzma.compress(copy.read_bytes()))
    shutil.rmtree(bundle, ignore_errors=True)
    shutil.copytree(WORK / "bundle", bundle)


if __name__ == "__main__":
    own_home = Path.home()
    WORK.mkdir()
    try:
        os.environ.update(HOME=str(WORK), ETL_CONFIG=str(WORK / "config.toml"))
        (WORK / "config.toml").touch()
        os.chdir(WORK)
        load_history()
        add_an_answer()
        add_verdicts()
        write_fixtures(own_home)
    finally:
        shutil.rmtree(WORK)
