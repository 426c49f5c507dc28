-- One row per claim, with the entry that it belongs to. An entry's id is that of its earliest claim.
-- `is_echo` marks an agent repeating an entry that it may have been shown. An echo is listed as evidence, but adds no
-- confidence.
-- kept: project
-- internal
with recursive repeats as (
    select claim_id, earlier_id from claim_links where not is_reversal
),

members (claim_id, entry_id) as (
    select claim_id, claim_id from claims anti join repeats using (claim_id)
    union all
    select r.claim_id, m.entry_id from members as m join repeats as r on r.earlier_id = m.claim_id
),

exports as (
    select k.claim_id, min(x.exported_at) as exported_at
    from added.exported_lines as x
    join added.knowledge_keys as k using (key)
    group by k.claim_id
),

histories as (
    select
        c.project, c.claim_id, m.entry_id, c.session_id, c.ts, c.source, c.basis, c.quote,
        min(if(c.rule = 'import', c.ts, x.exported_at)) over entry as shared_at,
        min(c.ts) filter (c.confidence >= 0.7 or c.rule = 'review') over entry as active_at
    from members as m
    join claims as c using (claim_id)
    left join exports as x using (claim_id)
    window entry as (partition by m.entry_id)
)

select
    project,
    claim_id,
    entry_id,
    coalesce(
        claim_id != entry_id and (basis = 'quoted' or quote is not null) and source != 'user'
        and (ts > shared_at or (b.briefed_at > active_at and ts >= b.briefed_at)),
        false
    ) as is_echo
from histories
left join briefings as b using (session_id)
