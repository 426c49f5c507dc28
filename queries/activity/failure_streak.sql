-- One row per run of two or more failed attempts at a command or an edit, within a task and a thread.
-- kept: session
-- internal
with attempts as (
    select
        action_id, session_id, task_id, thread, seq,
        coalesce(command, path) as target,
        outcome = 'error' or action_id in (select action from error_line) as is_failure
    from actions
    where kind in ('shell', 'edit') and outcome in ('ok', 'error')
),

streaks as (
    select
        *,
        count(*) filter (not is_failure) over (partition by session_id, task_id, thread, target order by seq) as streak
    from attempts
)

select arg_min(action_id, seq) as action, session_id, target, count(*) as attempts
from streaks
where is_failure and target is not null
group by session_id, task_id, thread, target, streak
having count(*) > 1
