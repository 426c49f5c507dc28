"""The proof of anything that has an id."""

from etl.drift.explain import explain_drift
from etl.engine.proofs import Proof, Prover
from etl.engine.reading import connect
from etl.errors import EtlError
from etl.knowledge.explain import explain_entry
from etl.ledger.explain import explain_work
from etl.store.paths import PathLike
from etl.store.reading import column
from etl.text import valid_text


def explain(id: str, db: PathLike | None = None) -> Proof:
    """`id` names a fact, a knowledge entry, a requirement (SPEC:LINE) or a ledger entry, tried in that order."""
    name = valid_text(id).strip()
    with connect(db) as con:
        # A pack's rule may have a row of one of these views as its premise.
        prover = Prover(
            con,
            {
                "knowledge": lambda prover, row: explain_entry(prover, row["key"]),
                "ledger": lambda prover, row: explain_work(prover, row["id"]),
                "drift": lambda prover, row: explain_drift(prover, f"{row['spec_path']}:{row['line']}"),
            },
        )
        for way in (Prover.explain, explain_entry, explain_drift, explain_work):
            if proof := way(prover, name):
                return proof
        if users := column(con, 'select "user" from facts where store_id is not null and fact_id = ?', [name]):
            raise EtlError(f"the fact {name} was merged from {users[0]}, whose store has its evidence")
    raise EtlError(
        f'no fact or knowledge entry has the id "{name}", nor a ledger entry or a requirement (SPEC:LINE);'
        ' list some with: etl sql "from facts limit 20"'
    )
