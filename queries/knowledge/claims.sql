-- One row per claim: a finding in a session, a note that was added, or a reviewed claim that rules no longer find.
-- `is_declared` marks what somebody wrote down as knowledge on purpose. Claims with a `topic` are compared by it
-- and by their `stance` on it; all others by their words.
-- kept: project
-- internal
with findings as (
    select *, true as is_declared from note_findings
    union all by name
    select * from statement_findings
    union all by name
    select * from correction_findings
    union all by name
    select * from answer_findings
    union all by name
    select * from fix_findings
    union all by name
    select * exclude (project) from gap_findings
),

current_claims as (
    select
        f.finding_id as claim_id,
        s.project,
        f.* exclude (finding_id, bead, paths, ts),
        coalesce(f.ts, s.started_at) as ts,
        coalesce(f.bead, p.bead) as bead,
        coalesce(f.paths, p.paths) as paths
    from findings as f
    join local_sessions as s using (session_id)
    left join finding_places as p on p.session_id = f.session_id and p.evidence_id = f.evidence_id
    anti join (
        select message_id as id from messages where is_rewound union all select action_id from actions where is_rewound
    ) as rewound on rewound.id = f.evidence_id
    qualify row_number() over (partition by f.finding_id order by f.confidence desc, f.rule) = 1
    union all by name
    select
        note_id as claim_id, project, ts, type, kind, content, source, tags, bead,
        'manual' as basis, 1.0 as confidence, origin as rule, true as is_declared
    from added.notes
),

reviewed_claims as (
    select distinct on (claim_id)
        claim_id, project, session_id, evidence_id, ts, type, kind, content, source, basis,
        0.0 as confidence, 'review' as rule
    from added.knowledge_reviews as r
    anti join current_claims using (claim_id)
    order by claim_id, reviewed_at desc
),

-- A reviewer's wording is what agents will read, so their repeats of it have to find the entry.
edits as (
    select distinct on (edited_content, project)
        left(md5(r.claim_id || edited_content), 16) as claim_id, r.claim_id as edit_of, project, reviewed_at as ts,
        type, edited_content as content, 'user' as source, basis, 0.0 as confidence, 'review' as rule
    from added.knowledge_reviews as r
    where edited_content is not null
    order by edited_content, project, reviewed_at, r.claim_id
),

together as (
    select * from current_claims
    union all by name
    select * from reviewed_claims
    union all by name
    select * from edits
)

select
    * replace (
        coalesce(is_declared, false) as is_declared,
        -- Whole sentences where there are any, else whole words.
        case
            when length(content) <= 600 then content
            else coalesce(
                nullif(rtrim(regexp_extract(left(content, 600), '(?s)^.{60,}([.!?] |[。！？])')), ''),
                regexp_replace(left(content, 599), ' \S{0,40}$', '') || '…'
            )
        end as content
    )
from together
