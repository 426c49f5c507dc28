-- One row per statement, with the circumstances around it in its session; surrounding_weights says what each is worth.
-- internal
with passages as materialized (
    select
        row_number() over () as number,
        finding_id, session_id, source, role, origin, author, thread, task_id, seq, ts, heading, text, cues, weight,
        role = 'statement' and origin = 'agent' and list_has_any(cues, ['diagnoses', 'names a fix']) as is_diagnosis,
        -- Short words are mostly grammar; long ones and names say what a passage is about.
        list_distinct(regexp_extract_all(lower(text), '[a-z0-9_]{5,}')) as words
    from placed_passages
    where role <> 'correction'
),

events as (
    select session_id, task_id, thread, seq, number, if(is_diagnosis and list_contains(cues, 'diagnoses'), 'diagnosis', role) as event
    from passages
    union all
    select session_id, task_id, thread, seq, null, event
    from (select action as action_id, result as event from test_run union all select action, 'commit' from made_commit)
    join actions using (action_id)
),

outcomes as (
    select
        number,
        min(seq) filter (event = 'pass') over later as next_pass,
        min(seq) filter (event = 'fail') over later as next_failure,
        min(seq) filter (event = 'commit') over later as next_commit,
        min(seq) filter (event = 'diagnosis') over later as next_diagnosis
    from events
    window later as (partition by session_id, task_id, thread order by seq desc range between unbounded preceding and 1 preceding)
),

-- Words that run through a whole session tie nothing together, and would make the join below quadratic.
mentions as materialized (
    select *
    from (select number, seq, hash(session_id, unnest(words)) as word from passages)
    qualify count(*) over (partition by word) <= 50
),

pairs as (
    select one.number, other.number as other, count(*) as shared
    from mentions as one
    join mentions as other on one.word = other.word and one.seq <> other.seq
    group by all
    having count(*) >= 3
),

-- An agent words one insight anew in its commentary, its commit and its summary: those are `restated`.
recurrences as (
    select
        one.number,
        bool_or(other.role = 'statement' and shared >= 5) as is_said_again,
        bool_or(other.role = 'retraction' and other.seq > one.seq) as is_retracted,
        list(other.finding_id order by other.finding_id) filter (
            other.role = 'statement' and other.seq < one.seq
            and shared >= greatest(6, 0.6 * least(len(one.words), len(other.words)))
        ) as restated
    from pairs
    join passages as one using (number)
    join passages as other on other.number = pairs.other
    where shared >= 0.4 * least(len(one.words), len(other.words))
    group by all
),

-- "That wasn't the cause" shares no word with what it takes back: that is the latest diagnosis, if it is recent.
-- A person's "that's wrong" is also about whatever the agent has just said.
dismissed as (
    select distinct said.number, true as is_dismissed
    from passages as denial
    join passages as said
        on said.session_id = denial.session_id and said.thread = denial.thread and denial.seq - said.seq between 1 and 30
    where
        denial.role = 'retraction' and said.role = 'statement' and said.origin = 'agent'
        and (said.is_diagnosis or denial.origin = 'human' and denial.seq - said.seq = 1)
    qualify said.seq = max(said.seq) over (partition by denial.number)
),

workers as (
    select distinct session_id, true as has_changed from actions where kind in ('edit', 'write', 'shell')
)

select
    p.* exclude (number, words, is_diagnosis, role),
    restated,
    list_filter([
        if(origin = 'commit', 'in a commit message', null),
        if(author = 'subagent', 'from a subagent', null),
        if(has_changed, null, 'nothing was run or edited in the session'),
        if(coalesce(next_pass, next_commit) is not null, 'tests pass or a commit follows', null),
        case
            when not is_diagnosis then null
            when least(next_pass, next_commit, next_diagnosis) = next_diagnosis then
                if(next_failure < next_diagnosis, 'tests fail and another diagnosis follows', 'another diagnosis follows')
            when next_pass is not null then 'last diagnosis before the tests pass'
        end,
        if(is_said_again, 'said again', null),
        if(is_retracted or is_dismissed, 'taken back', null)
    ], lambda reason: reason is not null) as surroundings
from passages as p
join outcomes using (number)
left join dismissed using (number)
left join workers using (session_id)
left join recurrences using (number)
where role = 'statement'
