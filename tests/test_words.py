import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.retrieval.bm25 import match
from etl.retrieval.relevance import relevances
from etl.words import concepts, needles, terms

OTHERS = ["The nightly backup goes to tape.", "Invoices carry the buyer's address."]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("retrying", "The client retries twice."),
        ("user profile", "Call getUserProfile first."),
        ("getUserProfile", "Call get_user_profile first."),
        ("http server", "HTTPServer binds late."),
        ("WebSocket", "The websocket closes when idle."),
        ("work tree", "Each worktree has its own index."),
        ("hidden", "The toolbar hides when idle."),
        ("folder", "The directory is made on demand."),
        ("GRÖSSE", "Die Grösse ist begrenzt."),
        ("миграция", "Миграция блокирует таблицу."),
        ("数据库", "生产环境的数据库是只读的。"),
        ("डेटाबेस", "डेटाबेस रात में बंद रहता है।"),
    ],
)
def test_forms_of_a_word_match(query, text):
    assert list(relevances(query, [text, *OTHERS], {})) == [0]


@pytest.mark.parametrize(
    "query", ["what is the", "?!", "cat", "book a table at the buyer's favourite sushi restaurant"]
)
def test_little_or_nothing_shared_is_no_match(query):
    assert relevances(query, ["The location is cached.", *OTHERS], {}) == {}


def test_chance_counts_for_more_among_more_texts():
    question, text = "When is the weekly report due?", "The report lists unpaid orders."
    others = [f"Depot{number} ships by truck." for number in range(300)]
    assert list(relevances(question, [text, *OTHERS], {})) == [0]
    assert relevances(question, [text, *others], {}) == {}
    assert list(relevances("weekly report", [text, *others], {})) == [0]


def test_a_name_that_no_text_has_speaks_for_another_subject():
    texts = ["The queue drops old messages.", *OTHERS]
    assert relevances("Is the queue in memory?", texts, {})
    assert relevances("Is the queue in Redis?", texts, {}) == {}


def test_meaning_admits_and_vetoes():
    texts = ["The queue drops old messages.", *OTHERS]
    assert list(relevances("Why do events vanish?", texts, {0: 0.5, 1: 0.1, 2: 0.2})) == [0]
    assert relevances("Is the queue at the bakery long?", texts, {0: 0.1, 1: 0.0, 2: 0.0}) == {}


def test_an_intent_word_among_keywords_is_also_a_subject():
    found = relevances("error page", ["The page is cached.", "The error page is cached.", "An error ends it."], {})
    assert sorted(found, key=found.get) == [0, 1]


def test_a_rare_word_outweighs_a_common_one():
    found = match(concepts("queue quorum"), ["queue alpha", "quorum alpha", *["queue beta"] * 8])
    assert found[1].score > found[0].score


def test_a_needle_is_in_every_form():
    (needle,) = needles("the retries")
    assert all(needle in form for form in ("retry", "retried", "retrying"))


@given(st.text(), st.text())
def test_any_text_can_be_asked_and_searched(query, text):
    assert all(terms(text))
    assert all(0 < relevance <= 1 for relevance in relevances(query, [text, query], {}).values())
