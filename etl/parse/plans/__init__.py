"""The plans that people approved inside sessions: their steps, and what the rest of the session shows of each."""

from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from etl.errors import EtlError

MAX_CHARACTERS = 100_000

# A plan that is handed over as a message follows a lead-in, which ends in a colon.
PLANS = """
    select action_id, session_id, seq, ts, text from action_plans join actions using (action_id, session_id)
    where outcome = 'ok'
    union all
    select message_id, session_id, seq, ts, text[position(':' in text) + 1:] from messages where kind = 'plan'
    order by session_id, seq
"""


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    rows: dict[str, list[tuple[Any, ...]]] = {"plan_step": [], "plan_claim": [], "plan_evidence": []}
    seen: set[tuple[str, tuple[str, ...]]] = set()
    for plan_id, session_id, seq, ts, text in con.execute(PLANS).fetchall():
        if not text:
            continue
        from etl.parse.plans.checks import check, readings_of
        from etl.parse.plans.requirements import find_requirements
        from etl.parse.plans.work import read_work

        try:
            found = find_requirements(text.lstrip("\n")[:MAX_CHARACTERS], is_plan=True)
        except EtlError:
            continue  # Nested as no plan is. The archive still has its text.
        # One plan can be approved and then handed over as well.
        identity = (session_id, tuple(step.text for step in found))
        if identity not in seen:
            seen.add(identity)
            rows["plan_step"] += [
                (plan_id, session_id, seq, ts, s.line, s.text, s.lead, s.is_in_scope, s.code) for s in found
            ]
            work = read_work(con, [(session_id, seq + 1, None)])
            claims, evidence = check(readings_of(found, is_plan=True), work)
            rows["plan_claim"] += [(plan_id, session_id, *row) for row in claims]
            rows["plan_evidence"] += [(plan_id, session_id, *row) for row in evidence]
    return rows
