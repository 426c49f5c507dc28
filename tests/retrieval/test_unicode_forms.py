"""What reads the same is found, and forgotten, however it is spelled."""

import re
import unicodedata

import pytest

import etl
from etl.hooks.events import answer
from tests.team.people import ask, checkout, copy_of
from tests.transcripts import Transcript, store_of


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def wide(text):
    return "".join(chr(ord(letter) + 0xFEE0) for letter in text)


# As stored, and as asked for.
SPELLINGS = [
    (decomposed("Crème"), "crème"),
    ("brûlée", decomposed("BRÛLÉE")),
    (wide("Kafka"), "kafka"),
    ("redis", wide("REDIS")),
    ("Straße", "STRASSE"),
    ("ΟΔΟΣ", "οδος"),
    ("İzmir", "izmir"),
    ("ﾃﾞｰﾀ", "データ"),
    (decomposed("한국어"), "한국어"),
    ("pro\ufb01ler", "profiler"),
    ("hand\u00adbook", "handbook"),
]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    top = tmp_path_factory.mktemp("forms")
    session = Transcript(cwd=checkout(top / "shop"))
    for number, (stored, _) in enumerate(SPELLINGS):
        session.prompt(decomposed("é ") * 400 + f"look at {stored} now" + " and so on" * 60)
        session.tool("Grep", {"pattern": stored})
        session.say(f"FACT: Job {number} waits for {stored} at night.")
    return store_of(top, session)


@pytest.mark.parametrize(("stored", "asked"), SPELLINGS)
def test_search_and_recall(db, stored, asked):
    found = etl.search(asked, db=db, all_projects=True)
    assert [stored in passage.text for passage in found] == [True] * 3
    [entry] = etl.recall(asked, db=db, all_projects=True, semantic=False)
    assert stored in entry.content


def test_a_briefing_follows_the_branch(db):
    shop = db.parent.parent / "shop"
    (shop / ".git" / "HEAD").write_text("ref: refs/heads/kafka-crème\n", encoding="utf-8")
    assert sorted(re.findall(r"Job (\d+)", answer("SessionStart", {"cwd": str(shop)}, db))) == ["0", "2"]


@pytest.mark.parametrize(("stored", "asked"), SPELLINGS)
def test_forget_finds_the_prompt_the_call_and_the_note(db, stored, asked):
    [session] = etl.forget(matching=asked, dry_run=True, db=db).sessions
    assert (session.messages, session.actions) == (2, 1)


def test_forget_removes_them(db, tmp_path):
    own = copy_of(db, tmp_path / "store")
    etl.forget(matching="for KAFKA", db=own)
    assert ask(own, "select count(*) from knowledge") == [(len(SPELLINGS) - 1,)]
    with pytest.raises(etl.EtlError, match="empty"):
        etl.forget(matching="\u200b", db=own)
