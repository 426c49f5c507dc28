-- One row per statement, with the circumstances around it in its session; surrounding_weights says what each is worth.
-- internal
with passages as materialized (
    select
        *,
        list_has_any(cues, ['diagnoses', 'names a fix']) as is_diagnosis,
        -- Short words are mostly grammar; long ones and names say what a passage is about.
        list_distinct(regexp_extract_all(lower(text), '[a-z0-9_]{5,}')) as words
    from placed_passages
    where role <> 'correction'
),

statements as (
    select * from passages where role = 'statement'
),

work as (
    select
        actions.session_id,
        actions.task_id,
        actions.thread,
        max(actions.seq) as last_action,
        max(actions.seq) filter (made_commit.action is not null) as last_commit,
        list(actions.seq) filter (test_run.result = 'pass') as passes,
        list(actions.seq) filter (test_run.result = 'fail') as failures
    from actions
    left join test_run on test_run.action = actions.action_id
    left join made_commit on made_commit.action = actions.action_id
    group by all
),

diagnoses as (
    select session_id, task_id, thread, list(seq) as diagnoses
    from statements
    where is_diagnosis and origin = 'agent'
    group by all
),

outcomes as (
    select
        statements.*,
        work.last_action,
        work.last_commit,
        list_min(list_filter(work.passes, lambda other: other > statements.seq)) as next_pass,
        list_min(list_filter(work.failures, lambda other: other > statements.seq)) as next_failure,
        list_min(list_filter(diagnoses.diagnoses, lambda other: other > statements.seq)) as next_diagnosis
    from statements
    left join work using (session_id, task_id, thread)
    left join diagnoses using (session_id, task_id, thread)
),

mentions as materialized (
    select session_id, finding_id, role, origin, thread, seq, len(words) as size, unnest(words) as word
    from passages
),

-- Words that run through a whole session tie nothing together, and would make the join below quadratic.
telling_mentions as materialized (
    select * from mentions qualify count(*) over (partition by session_id, word) <= 50
),

overlaps_found as (
    select
        one.session_id,
        one.finding_id,
        other.finding_id as other_id,
        other.role,
        other.origin,
        other.seq > one.seq as is_later,
        count(*) as shared,
        count(*) / least(any_value(one.size), any_value(other.size)) as share
    from telling_mentions as one
    join telling_mentions as other using (session_id, word)
    where one.role = 'statement' and one.seq <> other.seq
    group by all
    having count(*) >= 3
),

-- "That wasn't the cause" shares no word with what it takes back: that is the latest diagnosis, if it is recent.
-- A person's "that's wrong" is also about whatever the agent has just said.
dismissed as (
    select statements.session_id, statements.finding_id
    from (select * from passages where role = 'retraction') as retractions
    join statements
        on statements.session_id = retractions.session_id
        and statements.thread = retractions.thread
        and retractions.seq - statements.seq between 1 and 30
    where statements.origin = 'agent' and (statements.is_diagnosis or retractions.origin = 'human' and retractions.seq - statements.seq = 1)
    qualify statements.seq = max(statements.seq) over (partition by retractions.session_id, retractions.finding_id)
),

recurrences as (
    select
        session_id,
        finding_id,
        bool_or(role = 'statement' and shared >= 5 and share >= 0.4) as is_said_again,
        bool_or(role = 'retraction' and is_later and share >= 0.4) as is_retracted
    from overlaps_found
    group by all
)

select
    outcomes.* exclude (words, is_diagnosis, last_action, last_commit, next_pass, next_failure, next_diagnosis),
    list_filter([
        if(origin = 'commit', 'in a commit message', null),
        if(origin = 'pull request', 'in a pull request', null),
        if(author = 'subagent', 'from a subagent', null),
        if(author = 'human', 'from a person', null),
        if(origin = 'agent' and seq > last_action, 'in a closing summary', null),
        if(next_pass is not null, 'tests pass after it', null),
        if(last_commit > seq, 'a commit follows', null),
        if(is_diagnosis and next_pass < coalesce(next_diagnosis, next_pass + 1), 'last diagnosis before the tests pass', null),
        if(is_diagnosis and next_failure < next_diagnosis and next_diagnosis < coalesce(next_pass, next_diagnosis + 1), 'another diagnosis follows', null),
        if(is_said_again, 'said again', null),
        if(is_retracted or (session_id, finding_id) in (from dismissed), 'taken back', null)
    ], lambda reason: reason is not null) as surroundings
from outcomes
left join recurrences using (session_id, finding_id)
