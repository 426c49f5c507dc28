"""The steps of the plans that people approved inside sessions, as requirement rows."""

from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from etl.errors import EtlError
from etl.parse.plans.vocabulary import described

MAX_CHARACTERS = 100_000

# A plan that is handed over as a message follows a lead-in, which ends in a colon.
_PLANS = """
    select action_id, session_id, seq, ts, text from action_plans join actions using (action_id, session_id)
    where outcome = 'ok'
    union all
    select message_id, session_id, seq, ts, text[position(':' in text) + 1:] from messages where kind = 'plan'
    order by session_id, seq
"""


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    steps: list[tuple[Any, ...]] = []
    seen: set[tuple[str, tuple[str, ...]]] = set()
    for plan_id, session_id, seq, ts, text in con.execute(_PLANS).fetchall():
        if not text:
            continue
        from etl.parse.plans.requirements import find_requirements

        try:
            found = find_requirements(text.lstrip("\n")[:MAX_CHARACTERS], is_plan=True)
        except EtlError:
            continue  # Nested as no plan is. The archive still has its text.
        # One plan can be approved and then handed over as well.
        identity = (session_id, tuple(step.text for step in found))
        if identity not in seen:
            seen.add(identity)
            steps += [(plan_id, session_id, seq, ts, s.line, s.text, s.lead, s.is_in_scope, s.code) for s in found]
    return {"plan_step": steps, "plan_word": described((step[1], step[5]) for step in steps)}
