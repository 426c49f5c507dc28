-- One row per statement, with its episode and what became of it: the edit that mended what it complains of, the commit
-- that followed, and whether it was taken back.
-- internal
with passages as materialized (
    select
        p.*,
        e.fact_id as episode, e.outcome, e.has_failure, e.from_seq, e.to_seq,
        origin in ('agent', 'plan', 'human') and list_has_any(cues, ['diagnoses', 'finds fault', 'under a problem', 'states an inability'])
        and not list_has_any(cues, ['chooses', 'under a decision']) as complains,
        origin = 'agent' and list_contains(cues, 'diagnoses') as is_diagnosis
    from placed_passages as p
    join episode as e on e.session_id = p.session_id and e.thread = p.thread and p.seq between e.from_seq and e.to_seq
    where role <> 'correction'
),

calls as materialized (
    select
        action_id, session_id, thread, seq, parse_filename(path) as file,
        kind in ('edit', 'write') and outcome = 'ok' and not regexp_matches(path, '\.(md|rst|txt)$') as is_edit
    from actions
),

nearby as (
    select
        claim_id,
        bool_or(c.seq > p.seq) as is_midway,
        bool_or(is_edit and c.seq < p.seq) as follows_edit,
        min({'seq': c.seq, 'file': file}) filter (is_edit and c.seq > p.seq) as next_edit
    from passages as p
    join calls as c on c.session_id = p.session_id and c.thread = p.thread and c.seq between from_seq and to_seq
    group by claim_id
),

-- The first later edit of something that the statement names.
rewritten as (
    select claim_id, min({'seq': c.seq, 'file': file}) as naming_edit
    from (select claim_id, session_id, seq, unnest(names) as name from passages where origin in ('agent', 'human')) as p
    join (select session_id, seq, file, old_text, new_text from calls join action_hunks using (action_id, session_id) where is_edit) as c
        on c.session_id = p.session_id and c.seq > p.seq
    where name = file or contains(old_text, name) or contains(new_text, name)
    group by claim_id
),

errors as (
    select a.session_id, a.seq, a.action_id, min(e.line) as line
    from error_signature as e
    join actions as a on a.action_id = e.action and a.kind = 'shell'
    group by all
),

-- "That wasn't the cause" does not say what it takes back, so it is applied to the latest diagnosis, if that is recent.
-- A person's "that's wrong" also applies to whatever the agent has just said.
dismissed as (
    select said.claim_id
    from passages as denial
    join passages as said
        on said.session_id = denial.session_id and said.thread = denial.thread and denial.seq - said.seq between 1 and 30
    where
        denial.role = 'retraction' and said.role = 'statement' and said.origin = 'agent'
        and (said.is_diagnosis or list_contains(said.cues, 'names a fix') or denial.origin = 'human' and denial.seq - said.seq = 1)
    qualify said.seq = max(said.seq) over (partition by denial.claim_id)
),

mended as (
    select
        p.*,
        origin = 'agent' and coalesce(is_midway, false) as is_midway,
        coalesce(follows_edit, false) as follows_edit,
        naming_edit is not null as is_rewritten,
        case
            -- The summary of work done speaks of what was wrong before it.
            when origin = 'agent' and follows_edit and not nearby.is_midway and list_has_any(cues, ['tells the past', 'tells the change']) then null
            when complains then coalesce(naming_edit, next_edit)
            when origin = 'agent' and next_edit.seq - seq <= 3 and list_has_any(cues, ['denies', 'opposes']) then next_edit
        end as mend,
        claim_id in (from dismissed) as is_dismissed
    from passages as p
    left join nearby using (claim_id)
    left join rewritten using (claim_id)
)

select
    m.*,
    if(m.seq - e.seq <= 8 and e.seq >= from_seq, e.line, null) as symptom,
    if(symptom is null, null, e.action_id) as failure,
    -- A commit belongs to the statement if its subject shares a word with it. After the episode has ended, it takes two
    -- words.
    if(
        len(list_filter(terms, lambda term: length(term) > 3 and contains(lower(c.subject), term))) >= if(c.seq <= to_seq, 1, 2),
        c.subject,
        null
    ) as commit_subject
from mended as m
asof left join errors as e on e.session_id = m.session_id and e.seq < m.seq
asof left join commit_seen as c on c.session_id = m.session_id and c.seq > coalesce(m.mend.seq, m.seq)
