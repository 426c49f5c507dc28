-- One row per claim: a `finding`, a note that was added, or a reviewed claim that rules no longer find.
-- Findings in turns that the user rewound are left out.
-- kept: project
-- internal
with sources as (
    select session_id, message_id as source, seq, task_id, if(author = 'human', 'user', null) as person, thread
    from messages
    where not is_rewound
    union all
    select session_id, action_id, seq, task_id, null, thread from actions where not is_rewound
),

model_reads as (
    select session_id, min(seq) as from_seq, max(seq) as to_seq
    from (select request_id, unnest(sources) as source from added.answers where kind = 'knowledge')
    join sources using (source)
    group by request_id, session_id
),

-- The episodes whose edits were committed. Each is lasting if most of those lines are still there, and lost if most of
-- them reached the default branch and were then rewritten.
committed_work as (
    select
        e.session_id, from_seq, to_seq,
        sum(c.lines) filter (s.is_lasting) >= greatest(3, 0.6 * sum(c.lines)) as is_lasting,
        sum(c.lines) filter (not s.is_lasting) >= greatest(3, 0.6 * sum(c.lines)) as is_lost
    from episode as e
    join commit_edits as c on c.session_id = e.session_id and c.seq between from_seq and to_seq
    left join commit_survival as s using (project, hash)
    group by e.session_id, from_seq, to_seq
),

-- The projects whose people explain their work in commit messages.
explained as (
    select project from finding join local_sessions using (session_id)
    where rule = 'commit-reason' and confidence - fades >= 0.7
    group by project having count(*) >= 20
),

current_claims as (
    select
        coalesce(f.claim_id, f.fact_id) as claim_id,
        s.project,
        o.session_id,
        f.source as evidence_id,
        o.seq,
        coalesce(f.ts, s.started_at) as ts,
        f.text as content,
        coalesce(o.person, if(o.thread = 'main', 'agent', 'subagent')) as source,
        coalesce(f.basis, 'composed') as basis,
        coalesce(f.bead, w.bead) as bead,
        coalesce(f.paths, t.paths) as paths,
        -- Lower the confidence to that of a candidate in two cases: a rule found the text in prose that a model has
        -- read too, or the message gives orders to a model.
        f.confidence / if(
            f.basis is distinct from 'distilled' and f.rule <> 'commit-reason' and f.is_declared is not true
            and (f.basis = 'quoted' or f.quote is not null)
            and exists (from model_reads as r where r.session_id = o.session_id and o.seq between r.from_seq and r.to_seq),
            2, 1
        ) / if(f.source in (select source from planted_message), 2.5, 1) as confidence,
        case
            -- Of a commit that reached the default branch only the reason lasts, if it gives one.
            when f.rule = 'statement' and f.source in (select action from commit_makers join commit_survival using (project, hash)) then 0.5
            -- So does a remark that such a reason repeats, in case the two were not merged into one entry.
            when f.claim_id in (select unnest(repeats) from finding where rule = 'commit-reason' and confidence >= 0.7) then 0.5
            -- Those messages were written about finished work, and are right twice as often as what was said on the way.
            when f.rule = 'statement' and (l.is_lost or s.project in (from explained)) then 0.5
            when f.rule <> 'commit-reason' and l.is_lasting then greatest(f.fades - 0.12, 0)
            else f.fades
        end as fades,
        f.* exclude (fades, confidence, claim_id, session_id, source, ts, text, basis, bead, paths)
    from finding as f
    join sources as o using (source)
    join local_sessions as s on s.session_id = o.session_id
    left join task_files as t on t.task_id = o.task_id
    left join bead_spans as w on w.session_id = o.session_id and o.seq between w.from_seq and w.to_seq
    left join committed_work as l on l.session_id = o.session_id and o.seq between l.from_seq and l.to_seq
    where trim(f.text) != ''
    qualify row_number() over (partition by coalesce(f.claim_id, f.fact_id) order by f.confidence desc, f.rule, l.from_seq desc, l.to_seq) = 1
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

-- A reviewer's wording becomes a claim too. Agents will read that wording, and when they repeat it, the repeat must
-- join the same entry.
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
        -- A long text is cut at the end of a sentence if possible, else at the end of a word.
        case
            when length(content) <= 600 then content
            else coalesce(
                nullif(rtrim(regexp_extract(left(content, 600), '(?s)^.{60,}([.!?] |[。！？])')), ''),
                regexp_replace(left(content, 599), ' \S{0,40}$', '') || '…'
            )
        end as content
    )
from together
