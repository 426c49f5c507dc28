-- One row per successful edit, with how many shell calls came before it and whether a test run follows.
-- kept: session
-- internal
with work as (
    select
        action_id, session_id, task_id, seq, path, kind,
        count(*) filter (kind = 'shell') over (partition by session_id, thread order by seq) as shell_calls,
        max(seq) filter (action_id in (select action from test_evidence)) over (partition by session_id) as last_test_seq
    from actions
    where kind = 'shell' or (kind in ('edit', 'write') and outcome = 'ok')
)

select
    action_id as action, session_id, task_id as task, path, shell_calls,
    seq = max(seq) over (partition by session_id, path) as is_last,
    coalesce(last_test_seq > seq, false) as is_tested
from work
where kind != 'shell'
