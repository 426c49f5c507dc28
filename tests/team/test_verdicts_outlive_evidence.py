import pytest

import etl
from etl.knowledge.reviews import review
from tests.team.people import ask, copy_of
from tests.team.test_forget import bytes_of, plain_columns  # noqa: F401
from tests.transcripts import Transcript, store_of

REJECTED = "Deploys can skip the staging cluster on Fridays."
EDITED = "The invoice worker retries failed uploads three times."
EDIT = "Uploads of invoices get three attempts, then page the ocelot team."
PRAISED = "Thumbnails are cached behind the gazelle proxy for a week."
STATE = """
select key, type, content, status, confidence = 1, helpful, harmful,
    (select list(alias order by alias) from knowledge_aliases as a where a.key = k.key)
from knowledge as k left join knowledge_feedback using (key) order by key
"""
WAYS = {"before": "2026-03-15", "session": "march", "matching": "spring cleaning", "project": "/work/shop"}


def saying(name, month, *lessons, lead=""):
    session = Transcript(name, start=f"2026-{month:02}-02T09:00:00")
    session.prompt("Go on")
    for lesson in lessons:
        session.say(f"{lead}LEARNED: {lesson}")
    return session


def key_of(db, word):
    [(key,)] = ask(db, "select key from knowledge where contains(content, ?)", word)
    return key


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    db = store_of(folder, saying("march", 3, REJECTED, EDITED, PRAISED, lead="Spring cleaning.\n\n"))
    review(key_of(db, "Fridays"), "rejected", db=db)
    etl.feedback(key_of(db, "worker"), "harmful", db=db)
    review(key_of(db, "worker"), content=EDIT, type="fact", db=db)
    for _ in range(2):
        etl.feedback(key_of(db, "gazelle"), "helpful", db=db)
    return db


@pytest.mark.parametrize("way", ["before", "session", "matching"])
@pytest.mark.slow
def test_verdicts_move_to_the_evidence_that_is_left(judged, tmp_path, way):
    db = copy_of(judged, tmp_path / "store")
    store_of(tmp_path, saying("april", 4, REJECTED, EDITED, PRAISED))
    state, file = ask(db, STATE), tmp_path / "knowledge.jsonl"
    etl.export_knowledge(file, db=db, project="/work/shop")
    exported = file.read_text()
    etl.forget(**{way: WAYS[way]}, db=db)
    assert ask(db, "select distinct session_id from knowledge_evidence") == [("april",)]
    assert ask(db, STATE) == state
    assert ask(db, "from added.sealed_verdicts") == []
    etl.export_knowledge(file, db=db, project="/work/shop")
    assert file.read_text() == exported


@pytest.mark.parametrize("way", WAYS)
def test_verdicts_leave_no_text_and_return_when_it_is_said_again(judged, tmp_path, way):
    db = copy_of(judged, tmp_path / "store")
    state = ask(db, STATE)
    etl.forget(**{way: WAYS[way]}, db=db)
    assert ask(db, STATE) == []
    stored = bytes_of(db)
    assert [word for word in (b"fridays", b"invoice-worker", b"ocelot", b"gazelle") if word in stored] == []
    store_of(tmp_path, saying("may", 5, REJECTED, EDITED, PRAISED))
    assert ask(db, STATE) == state


@pytest.mark.slow
def test_a_sealed_verdict_is_for_the_same_words_in_the_same_project(judged, tmp_path):
    db = copy_of(judged, tmp_path / "store")
    etl.forget(session="march", db=db)
    elsewhere = Transcript("elsewhere", "/work/blog")
    elsewhere.say(f"LEARNED: {REJECTED}")
    store_of(tmp_path, elsewhere, saying("may", 5, REJECTED.replace("staging", "canary"), REJECTED.upper()[:-1] + "!"))
    assert ask(db, "select project, contains(content, 'canary'), status from knowledge order by all") == [
        ("/work/blog", False, "active"),
        ("/work/shop", False, "rejected"),
        ("/work/shop", True, "active"),
    ]


SAME = {
    "The price list must be reloaded after every import.": "After every import the price list must be reloaded.",
    "Refunds go through the payout queue nightly.": "Refunds go nightly through the payout queue.",
    "Never use floats, always use decimals.": "Use decimals; don't use floats.",
}
OPPOSITE = {
    "The billing service calls the mail service.": "The mail service calls the billing service.",
    "Web workers use job queues.": "Job queues use web workers.",
    "Never use tabs, always use spaces.": "Never use spaces, always use tabs.",
    "Cache the reads, do not cache the writes.": "Do not cache the reads, cache the writes.",
    "Seed the tables before you start the server.": "Before you seed the tables, start the server.",
    "If the probe fails, the pod restarts.": "If the pod restarts, the probe fails.",
}


@pytest.mark.slow
def test_a_sealed_verdict_follows_another_word_order_but_not_the_opposite_claim(tmp_path):
    db = store_of(tmp_path, saying("march", 3, *SAME, *OPPOSITE))
    review([key for (key,) in ask(db, "select key from knowledge")], "rejected", db=db)
    etl.forget(session="march", db=db)
    store_of(tmp_path, saying("may", 5, *SAME.values(), *OPPOSITE.values()))
    statuses = dict(ask(db, "select content, status from knowledge"))
    assert statuses == dict.fromkeys(SAME.values(), "rejected") | dict.fromkeys(OPPOSITE.values(), "active")

    etl.forget(session="may", db=db)
    store_of(tmp_path, saying("june", 6, *SAME, *OPPOSITE))
    assert dict(ask(db, "select content, status from knowledge")) == dict.fromkeys(SAME | OPPOSITE, "rejected")


@pytest.mark.parametrize("request_", [{"matching": "Zanzibar deploys"}, {"session": "march"}])
def test_a_key_with_forgotten_words_is_replaced_and_still_leads_to_its_entry(tmp_path, request_):
    db = store_of(tmp_path, saying("march", 3, f"Zanzibar d{REJECTED[1:]}"), saying("april", 4, REJECTED))
    old = key_of(db, "Fridays")
    assert "zanzibar" in old
    etl.feedback(old, "harmful", db=db)
    review(old, "rejected", db=db)
    etl.forget(**request_, db=db)
    assert b"zanzibar" not in bytes_of(db)
    assert ask(db, "select key, status from knowledge") == [
        ("learned-deploys-skip-staging-cluster-fridays", "rejected")
    ]
    assert etl.feedback(old, "harmful", db=db).harmful == 2

    etl.forget(session="april", db=db)
    store_of(tmp_path, saying("may", 5, REJECTED))
    assert etl.feedback(old, "harmful", db=db).harmful == 3


def test_an_edit_that_holds_the_text_goes_with_its_key_and_the_verdict_stays(tmp_path):
    db = store_of(tmp_path, saying("march", 3, EDITED))
    review(key_of(db, "worker"), content="Page the ocelot team about uploads.", type="fact", db=db)
    review(key_of(db, "ocelot"), "rejected", db=db)
    etl.forget(matching="ocelot team", db=db)
    assert b"ocelot" not in bytes_of(db)
    assert ask(db, "select type, content, status from knowledge") == [("fact", EDITED, "rejected")]
