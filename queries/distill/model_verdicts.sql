-- One row per requirement that a model has classed. The row goes when the requirements or the work change.
-- internal
select distinct on (spec_path, line)
    spec_path,
    (item ->> '$.fields.line.number')::integer as line,
    regexp_replace(item ->> '$.fields.line.text', '^\s*(#+|[-*+]|\d+[.)])\s+', '') as requirement,
    project,
    own_session,
    item ->> '$.fields.status' as status,
    from_json(
        item -> '$.fields.evidence',
        '[{"kind": "text", "path": "text", "session_id": "text", "id": "text", "file": "text", "line": "bigint", "excerpt": "text"}]'
    ) as evidence,
    -- A verdict that work was done is sure only if it cites evidence.
    if((item ->> '$.fields.is_sure') = 'true' and (item ->> 'doubt') is null
        and (len(evidence) > 0 or status in ('not_implemented', 'out_of_scope', 'background')), 0.8, 0.5) as confidence,
    left(item ->> '$.fields.reason', 600) as reason,
    model
from (select subject, model, version, answered_at, unnest(items::json[]) as item from added.answers where kind = 'drift')
join drift_subjects using (subject)
where (item ->> 'void') is null
order by spec_path, line, version desc, answered_at desc, status
