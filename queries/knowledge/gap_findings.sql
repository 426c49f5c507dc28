-- One row per session that met an error which three sessions of its project have met, and none has got past.
-- kept: project
-- internal
with sightings as (
    select s.project, e.session_id, e.signature, arg_min(e.action, e.ts) as action, arg_min(e.line, e.ts) as line, min(e.ts) as ts
    from error_signature as e
    join local_sessions as s using (session_id)
    -- The client's own tools refuse a slip of the agent, which is no gap in what the project knows.
    where e.rule != 'error-of-failed-tool' or starts_with(e.signature, 'mcp__')
    group by all
),

recovered as (
    select s.project, r.signature from recoveries as r join local_sessions as s using (session_id)
),

recurring as (
    select *, arg_min(line, (ts, action)) over error as first_line
    from sightings
    anti join recovered using (project, signature)
    -- With its particulars taken out, such a line stands for many unrelated errors.
    where not regexp_matches(signature, '(?i)no such file|no matches found|assert|^\W*fail') and length(signature) >= 20
    window error as (partition by project, signature)
    qualify count(*) over error >= 3
)

select
    left(md5(action || signature), 16) as finding_id,
    project,
    session_id,
    action as evidence_id,
    ts,
    'investigation' as type,
    'gap' as kind,
    'The error "' || first_line || '" keeps coming back, and no session has proven a fix for it.' as content,
    'agent' as source,
    'composed' as basis,
    0.5::double as confidence,
    'recurring-error' as rule,
    ['three sessions or more met this error'] as reasons,
    md5('gap' || signature) as topic,
    '' as stance
from recurring
