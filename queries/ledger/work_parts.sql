-- One session's share of a piece of work: its times, requests, files, last test and claims.
-- kept: session
-- internal
with tests as (
    -- 'fail' sorts first, and so wins.
    select actions.session_id, actions.seq, actions.ts, min(run.result) filter (run.result in ('fail', 'pass')) as result
    from test_run as run
    join actions on action_id = action
    group by all
),

steps as (
    select session_id, seq, ts, 'step' as kind, task_id as value from responses
    union all
    select session_id, seq, coalesce(ended_at, ts), 'step', task_id from actions
    union all
    select session_id, seq, ts, 'request', task_id from tasks
    union all
    select session_id, seq, ts, case when is_created then 'create' else 'edit' end, path from work_edits
    union all
    select session_id, seq, ts, 'test', coalesce(result, 'unknown') from tests
    union all
    select session_id, seq, ts, 'claim', null from messages semi join test_claim using (session_id, message_id)
    where author = 'agent'
),

in_order as (
    select
        *,
        epoch(ts - lag(ts) over (partition by session_id order by ts, seq)) as gap,
        last_value(case when kind = 'test' then value end ignore nulls)
            over (partition by session_id order by ts, seq) as last_result
    from steps
),

parts as (
    select
        in_order.session_id,
        stretches.bead,
        stretches.branch,
        min(ts) as started_at,
        max(ts) as ended_at,
        coalesce(sum(gap::decimal(18, 3)) filter (gap <= 300), 0) as active_seconds,
        list_sort(list(distinct value) filter (kind = 'step' and value is not null)) as task_ids,
        list_sort(list(distinct value) filter (kind in ('edit', 'create'))) as files_changed,
        list_sort(list(distinct value) filter (kind = 'create')) as files_created,
        max({ 'ts': ts, 'seq': seq }) filter (kind in ('edit', 'create')) as last_edit,
        max({ 'ts': ts, 'seq': seq, 'result': value }) filter (kind = 'test' and value <> 'unknown') as last_test,
        arg_max(coalesce(last_result, 'none') in ('none', 'fail'), seq) filter (kind = 'claim') as is_claim_unbacked
    from in_order
    join stretches on stretches.session_id = in_order.session_id and seq between from_seq and to_seq
    group by all
    having bool_or(kind = 'step')
),

requests as (
    select
        parts.session_id,
        bead,
        branch,
        -- A bare slash command says little, so any other request goes first.
        arg_min(task_id, (starts_with(text, '/') and not contains(trim(text), ' '), seq)) as first_task_id,
        arg_min(request_spec.path, seq) as spec_path
    from (select session_id, bead, branch, unnest(task_ids) as task_id from parts) as parts
    join tasks using (session_id, task_id)
    left join request_spec using (session_id, task_id)
    group by all
)

select parts.*, first_task_id, spec_path
from parts
left join requests
    on requests.session_id = parts.session_id
    and requests.bead is not distinct from parts.bead
    and requests.branch is not distinct from parts.branch
