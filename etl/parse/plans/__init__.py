"""The plans that people approved inside sessions: their steps, and what the rest of the session shows of each."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from duckdb import DuckDBPyConnection

from etl.errors import EtlError

MAX_CHARACTERS = 100_000
PLANS_AT_ONCE = 12  # The work of so many is in memory together.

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
    plans = [plan for plan in con.execute(PLANS).fetchall() if plan[-1]]
    if not plans:
        return rows
    from etl.parse.plans.checks import check, readings_of
    from etl.parse.plans.requirements import Requirement, find_requirements
    from etl.parse.plans.work import read_works

    distinct: dict[object, tuple[list[Any], list[Requirement]]] = {}
    for *plan, text in plans:
        with suppress(EtlError):  # Nested as no plan is. The archive still has its text.
            found = find_requirements(text.lstrip("\n")[:MAX_CHARACTERS], is_plan=True)
            # One plan can be approved and then handed over as well.
            distinct.setdefault((plan[1], tuple(step.text for step in found)), (plan, found))
    waiting = list(distinct.values())
    for start in range(0, len(waiting), PLANS_AT_ONCE):
        some = waiting[start : start + PLANS_AT_ONCE]
        works = read_works(con, [[(session_id, seq + 1, None)] for (_, session_id, seq, _), _ in some])
        for (plan, found), work in zip(some, works, strict=True):
            rows["plan_step"] += [(*plan, s.line, s.text, s.lead, s.is_in_scope, s.code) for s in found]
            claims, evidence = check(readings_of(found, is_plan=True), work)
            rows["plan_claim"] += [(*plan[:2], *row) for row in claims]
            rows["plan_evidence"] += [(*plan[:2], *row) for row in evidence]
    return rows
