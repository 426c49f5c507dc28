-- One row per active knowledge entry first found in the period, the newest first, with its first three pieces of
-- evidence. Entries are picked three at a time from each project and day, the surest first, so that one long session
-- cannot fill the list.
with newest as (
    select key, type, content, project, "user", store_id, ts, confidence, evidence_count, count(*) over () as total
    from knowledge
    where status = 'active' and ($project is null or project is null or project = $project)
        and ($since is null or ts >= $since) and ($until is null or ts < $until)
    order by (row_number() over (partition by project, ts::date order by confidence desc, ts desc, key) - 1) // 3, ts desc, key
    limit $limit
),

evidence as (
    select
        key,
        list(
            {
                'ts': e.ts, 'source': e.source, 'rule': e.rule, 'content': e.content, 'file': e.file, 'line': e.line,
                'session': s.title
            }
            order by e.ts, e.evidence_id
        )[:3] as evidence
    from knowledge_evidence as e
    semi join newest using (key)
    left join sessions as s using (session_id)
    where not e.is_echo
    group by key
)

select newest.*, coalesce(evidence.evidence, []) as evidence
from newest
left join evidence using (key)
order by ts desc, key
