"""The proof of a row of `drift`."""

from etl.drift.check import drift_rows, stored_path
from etl.drift.report import TITLES
from etl.engine.evidence import Quote
from etl.engine.proofs import Proof, Prover
from etl.store.reading import Row


def explain_drift(prover: Prover, id: str) -> Proof | None:
    """The evidence for the requirement that `id` names as SPEC:LINE; None when there is no such requirement."""
    spec, _, line = id.rpartition(":")
    if not spec or not line.isdecimal():
        return None
    if not spec.startswith("plan:"):
        spec = stored_path(spec)
    row = next((row for row in drift_rows(prover.con, [spec]).get(spec, ()) if str(row["line"]) == line), None)
    if row is None:
        return None
    about = [row["requirement"], f"{TITLES[row['status']].lower()}, confidence {row['confidence']:.2f}", row["reason"]]
    plan = prover.explain(spec.removeprefix("plan:"), hints=[row["requirement"]]) if row["origin"] == "plan" else None
    premises = [Proof("note", "the plan", premises=[plan])] if plan else []
    premises += [_evidence(prover, piece, row["status"]) for piece in row["evidence"]]
    return Proof("drift", f"{spec}:{line}", about="\n".join(filter(None, about)), premises=premises)


def _evidence(prover: Prover, piece: Row, status: str) -> Proof:
    what = " ".join(filter(None, ["closest:" * (status == "not_implemented"), piece["kind"], piece["path"]]))
    return Proof("row", what, quotes=[Quote(piece["file"], piece["line"], piece["kind"], piece["excerpt"])])
