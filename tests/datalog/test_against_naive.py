import duckdb
from hypothesis import given, settings
from hypothesis import strategies as st

from etl.datalog.goal import solve
from etl.engine.proofs import Prover
from tests.datalog import naive
from tests.datalog.engine import compiled, derived


def confidence_shown(proof, rules):
    """Checks that each step of a proof is as sure as it claims, and returns that."""
    assert "no longer" not in proof.claim
    below = [confidence_shown(premise, rules) for premise in proof.premises]
    if proof.kind != "fact":
        return min(below, default=1.0)
    if proof.rule_file and not any(premise.kind == "aggregate" for premise in proof.premises):
        assert proof.confidence == min([rules[proof.rule], *below])
    return proof.confidence


def assert_no_circle(proof, above=()):
    assert proof.fact_id is None or proof.fact_id not in above
    for premise in proof.premises:
        assert_no_circle(premise, (*above, proof.fact_id))


@settings(max_examples=settings().max_examples // 3)
@given(naive.programs())
def test_rules_derive_the_same_facts_and_confidences_and_can_prove_them(clauses):
    expected = naive.evaluate(clauses)
    graph = compiled(*((naive.clause_text(clause), clause[3]) for clause in clauses))
    with derived(graph) as con:
        for name, declaration in graph.predicates.items():
            found = con.execute(f"select {', '.join(declaration.columns)}, confidence from {name}").fetchall()
            assert sorted(found) == sorted((*row, sure) for row, sure in expected[name].items())
        (deepest,) = con.execute(
            f"select fact_id from (from {graph.derivations('p')} union all from {graph.derivations('r')})"
            " order by round desc, rule desc, fact_id limit 1"
        ).fetchone()
        proof = Prover(con).explain(f"{deepest:016x}")
    confidence_shown(proof, {rule.name: rule.confidence for rule in graph.rules})
    assert_no_circle(proof)


@settings(max_examples=settings().max_examples // 2)
@given(naive.programs(), st.randoms(use_true_random=False))
def test_a_query_has_the_same_answers_in_any_order_of_clauses_and_conditions(clauses, random):
    def shuffled(items):
        return random.sample(items, len(items))

    expected = naive.evaluate(clauses)
    text = "\n".join(shuffled([naive.clause_text(clause, shuffled) for clause in clauses]))
    goal = '?- Name = "p", p(A, B) ; Name = "q", q(A, B) ; Name = "r", r(A, B) ; Name = "s", s(A), B = A.'
    with duckdb.connect(config={"threads": 1}) as con:
        answer = solve(con, text + goal)
    assert answer.rows == sorted((name, row[0], row[-1]) for name in "pqrs" for row in expected[name])
