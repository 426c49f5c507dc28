"""Invented work of a small team, and ways to look at the stores that come of it."""

import copy
import shutil

import etl
from tests.transcripts import Transcript

LESSON = "The payment gateway rejects amounts with more than two decimals."


def checkout(folder, remote="git@example.com:acme/shop.git"):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git" / "config").write_text(f'[remote "origin"]\n\turl = {remote}\n')
    return folder.as_posix()


def chat(name, cwd, start="2026-03-02T09:00:00", turns=1):
    session = Transcript(name, cwd, start)
    for turn in range(turns):
        session.prompt(f"Look at part {turn} of {name}")
        session.say("It looks fine.")
    return session


def fork(original, name):
    """A session that starts with a copy of the original's records, as Claude Code writes one."""
    branch = Transcript(name, original.cwd, original.now.isoformat())
    branch.records = [copy.deepcopy(record) | {"sessionId": name} for record in original.records]
    branch.wait(hours=1)
    return branch


def copy_of(db, folder):
    return shutil.copytree(db.parent, folder) / db.name


def ask(db, sql, *values):
    with etl.connect(db) as con:
        return con.execute(sql, values).fetchall()


def views_of(db):
    with etl.connect(db) as con:
        names = ("sessions", "usage", "facts", "knowledge", "ledger")
        return {name: sorted(map(repr, con.execute(f"from {name}").fetchall())) for name in names}
