-- One row per entry, before it has a key: its best claim, what reviews made of it, and its status. `doubt`
-- is why it may not hold any more.
-- kept: project
-- internal
with workers as (
    -- Each session that changed files, with how many such sessions its project has from then on.
    select project, started_at, count(*) over (partition by project order by started_at desc) as sessions
    from local_sessions
    semi join task_files using (session_id)
),

-- A claim's age is the number of those sessions that came after it, plus a fifth of all of them. So the longer a history
-- is, the sooner its passing remarks fade.
aged as (
    select c.*, coalesce(later.sessions, 0) + coalesce(history.sessions, 0) // 5 as age
    from claims as c
    asof left join workers as later on later.project = c.project and later.started_at > c.ts
    left join (select project, max(sessions) as sessions from workers group by project) as history on history.project = c.project
),

counted as (
    select
        c.* exclude (confidence),
        -- It loses its `fades` bit by bit between the ages of 5 and 15, but never falls below a candidate.
        greatest(round(confidence - coalesce(fades, 0) * least(greatest(age - 5, 0) / 10, 1), 4), least(confidence, 0.49)) as confidence,
        c.confidence as unfaded,
        m.entry_id,
        -- A model's wording does not replace one that a person has judged.
        c.basis = 'distilled' and r.claim_id is null and count(r.claim_id) over (partition by m.entry_id) > 0 as is_overruled,
        -- Who may overrule whom: people and deliberate notes stand above what an agent said in passing.
        if(c.is_declared or c.source = 'user', 2, 1) as standing
    from entry_claims as m
    join aged as c using (claim_id)
    left join (select distinct claim_id from added.knowledge_reviews where verdict <> 'carried') as r using (claim_id)
    where not m.is_echo
),

merged as (
    select
        entry_id,
        any_value(project) as project,
        -- A commit's reason names its subject. Prose gives the cause, which a proven fix does not know.
        first(
            claim_id order by edit_of is not null, rule = 'remember' desc, is_declared desc, is_overruled,
            confidence < 0.7, rule = 'proven-fix', rule != 'commit-reason', confidence desc, ts, claim_id
        ) as claim_id,
        min(ts) as ts,
        max(ts) filter (edit_of is null) as last_ts,
        max(ts) filter (rule = 'remember' and source = 'user') as remembered_at,
        max(standing) as standing,
        bool_or(is_declared) as is_note,
        arg_max(basis, confidence) = 'distilled' as is_distilled,
        max(confidence) as best_confidence,
        max(unfaded) as unfaded,
        bool_or(source = 'user' and is_declared and confidence >= 0.7) as is_personal,
        count(*) filter (rule != 'review') as evidence_count,
        count(distinct session_id) as session_count,
        count(distinct session_id) filter (rule != 'commit-reason') as finders,
        bool_or(rule = 'recurring-error') as is_gap,
        arg_min(bead, (ts, claim_id)) filter (bead != '') as bead
    from counted
    group by entry_id
),

verdicts as (
    select
        m.entry_id,
        arg_max(r.verdict, r.reviewed_at) as verdict,
        max(r.reviewed_at) as reviewed_at,
        arg_max(r.edited_content, r.reviewed_at) as edited_content,
        arg_max(r.edited_type, r.reviewed_at) as edited_type
    from added.knowledge_reviews as r
    join entry_claims as m using (claim_id)
    where r.verdict <> 'carried'
    group by m.entry_id
),

weighed as (
    select
        e.*,
        v.edited_content,
        v.edited_type,
        -- Remembering by hand what one rejected before is a change of mind.
        if(e.remembered_at > v.reviewed_at, 'accepted', v.verdict) as decided,
        greatest(e.last_ts, if(decided = 'accepted', v.reviewed_at, null)) as confirmed_at,
        case
            when decided = 'accepted' then 1.0
            when e.is_gap or e.best_confidence >= 0.95 then e.best_confidence
            -- Each further session that finds the same adds 0.1, twice at most.
            else least(0.95, round(e.best_confidence + 0.1 * least(greatest(e.finders - 1, 0), 2), 4))
        end as confidence
    from merged as e
    left join verdicts as v using (entry_id)
),

doubted as (
    select
        c.entry_id,
        coalesce(
            min(o.reason) filter (o.cause != 'work' and if(w.edited_content is null, c.claim_id = w.claim_id, c.content = w.edited_content)),
            if(count(distinct c.claim_id) filter (o.cause = 'work') = any_value(w.evidence_count), min(o.reason) filter (o.cause = 'work'), null)
        ) as doubt
    from counted as c
    join outdated as o using (project, claim_id)
    join weighed as w using (entry_id)
    group by c.entry_id
),

opposed as (
    select unnest([n.entry_id, e.entry_id]) as entry_id, unnest([e.entry_id, n.entry_id]) as other_id, n.entry_id as later_id
    from claim_links as l
    join entry_claims as n using (claim_id)
    join entry_claims as e on e.claim_id = l.earlier_id
    where l.is_reversal and n.entry_id != e.entry_id
),

-- Of two opposed entries the one confirmed last stands, so going back to a first choice brings it back.
reversed as (
    select o.entry_id, arg_max(o.other_id, (winner.confirmed_at, o.other_id)) as superseded_by
    from opposed as o
    join weighed as loser using (entry_id)
    join weighed as winner on winner.entry_id = o.other_id
    where
        (winner.confirmed_at > loser.confirmed_at or (winner.confirmed_at = loser.confirmed_at and o.other_id = o.later_id))
        and greatest(winner.confidence, winner.unfaded) >= 0.7  -- What was overturned does not return as its successor fades.
        and winner.decided is distinct from 'rejected'
        and not (winner.is_distilled and winner.decided is null and (loser.is_note or loser.decided is not null))
        and (winner.decided = 'accepted' or winner.standing >= if(loser.decided = 'accepted', 2, loser.standing))
    group by o.entry_id
)

select
    w.project,
    w.entry_id,
    w.claim_id,
    w.edited_content,
    w.edited_type,
    w.ts,
    w.confirmed_at,
    coalesce(w.bead, '') as bead,
    w.confidence::double as confidence,
    case
        when w.decided = 'rejected' then 'rejected'
        when r.superseded_by is not null then 'superseded'
        when w.confidence >= 0.7 and d.doubt is not null and not w.is_personal and w.decided is null then 'stale'
        when w.confidence >= 0.7 then 'active'
        else 'candidate'
    end as status,
    r.superseded_by,
    w.evidence_count,
    w.session_count,
    d.doubt
from weighed as w
left join reversed as r using (entry_id)
left join doubted as d using (entry_id)
