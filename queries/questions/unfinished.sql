-- What work was left unfinished?
-- One row per loose end of a session: an open todo, a last test run that failed, or a last request that was interrupted.
with scope as (
    select session_id, project from sessions where $project is null or project = $project
),

todos as (
    select
        todo.session_id, text, status, is_whole_list, seq, actions.ts,
        max(seq) filter (is_whole_list) over (partition by todo.session_id) as last_list
    from todo
    join actions on action_id = action
    join (select distinct action_id, is_whole_list from action_todos) using (action_id)
    where thread = 'main' and todo.session_id in (select session_id from scope)
),

-- A whole list replaces the one before, so an item that the last one leaves out was dropped or reworded.
open_todos as (
    select session_id, 'todo ' || replace(arg_max(status, seq), '_', ' ') as reason, text as detail, max(ts) as ts
    from todos
    where not is_whole_list or seq = last_list
    group by session_id, text
    having arg_max(status, seq) in ('pending', 'in_progress')
),

failing_tests as (
    select test_run.session_id, 'tests failing' as reason, arg_max(command, seq)[:200] as detail, max(actions.ts) as ts
    from test_run
    join actions on action_id = action
    where test_run.session_id in (select session_id from scope)
    group by test_run.session_id
    having arg_max(test_run.result, (seq, test_run.result = 'fail')) = 'fail'
),

last_requests as (
    select session_id, arg_max(task_id, seq) as task, arg_max(text, seq)[:200] as detail
    from tasks
    semi join scope using (session_id)
    group by session_id
),

interruptions as (
    select session_id, 'interrupted' as reason, detail, max(ts) as ts
    from last_requests
    join interrupted using (session_id, task)
    group by session_id, detail
),

loose_ends as (
    from open_todos union all from failing_tests union all from interruptions
)

select project, session_id, ts, reason, detail
from loose_ends
join scope using (session_id)
order by ts desc, session_id, reason, detail
