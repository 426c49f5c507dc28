import pytest

from etl.retrieval.weights import Standing, factors, feedback_factor, intended_kinds

PLAIN = Standing("insight", 1, False, False, 0, 0, 0)


@pytest.mark.parametrize(
    ("query", "kinds"),
    [
        ("What went wrong?", {"correction", "gap"}),
        ("known errors", {"correction", "gap"}),
        ("what we chose", {"decision"}),
        ("How do we usually deploy", {"pattern_seed", "commitment"}),
        ("I realized", {"learning", "insight"}),
        ("terror", set()),
    ],
)
def test_intent_words(query, kinds):
    assert intended_kinds(query) == kinds


def test_a_plain_fresh_entry_has_only_its_kinds_weight():
    assert factors(PLAIN, set(), 0) == {"kind": 0.7, "intent": 1, "evidence": 1, "age": 1, "feedback": 1}
    assert factors(PLAIN, {"insight"}, 0)["intent"] == 1.15


@pytest.mark.parametrize("evidence", [{"session_count": 2}, {"is_recovery": True}, {"is_quick_success": True}])
def test_evidence_raises(evidence):
    assert factors(PLAIN._replace(**evidence), set(), 0)["evidence"] > 1


def test_age_lowers_to_a_floor():
    ages = [factors(PLAIN, set(), days * 86_400)["age"] for days in (-5, 180, 100_000)]
    assert ages == pytest.approx([1, 0.85, 0.7])


def test_feedback_multiplies_and_never_overflows():
    assert feedback_factor(2, 1) == pytest.approx(1.1 * 1.1 * 0.5)
    assert feedback_factor(10**6, 0) < float("inf")
