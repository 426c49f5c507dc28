-- One row per heading of a ledger entry's proof, with the facts under it: the work that counts for the entry, what
-- happened to its bead, its commits, and its last test run.
with spans as (
    from ledger_spans where project = $project and id = $id
),

facts as (
    select fact.fact_id, fact.ts, 1 as part
    from worked_on as fact
    join spans on spans.session_id = fact.session and spans.from_seq between fact.from_seq and fact.to_seq
    where fact.name = coalesce(spans.bead, spans.branch, spans.session_id)
    union
    select fact_id, ts, 2
    from bead_event
    where bead = $id and session_id in (select session_id from local_sessions where project = $project)
    union
    select fact.fact_id, fact.ts, 3
    from made_commit as fact
    join commits on commits.action_id = fact.action and commits.hash = fact.hash
    where commits.project = $project and commits.entry_id = $id
    union
    (
        select fact_id, fact.ts, 4
        from test_run as fact
        join actions on action_id = action
        join spans on spans.session_id = fact.session_id and seq between from_seq and to_seq
        where fact.result <> 'unknown'
        order by fact.ts desc, seq desc, fact_id
        limit 1
    )
)

select ['work', 'bead', 'commits', 'last test run'][part] as heading, list(fact_id order by ts, fact_id) as fact_ids
from facts
group by part
order by part
