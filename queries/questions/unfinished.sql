-- What work was left unfinished?
-- One row per loose end of a session: an open todo, a last test run that failed, or a last request that was interrupted, unless later work finished it.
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
    select session_id, 'todo ' || replace(arg_max(status, seq), '_', ' ') as reason, text as detail, max(ts) as ts,
        max(seq) as seq
    from todos
    where not is_whole_list or seq = last_list
    group by session_id, text
    having arg_max(status, seq) in ('pending', 'in_progress')
),

failing_tests as (
    select test_run.session_id, 'tests failing' as reason, arg_max(command, seq)[:200] as detail, max(actions.ts) as ts,
        max(seq) as seq
    from test_run
    join actions on action_id = action
    where test_run.session_id in (select session_id from scope)
    group by test_run.session_id
    having arg_max(test_run.result, (seq, test_run.result = 'fail')) = 'fail'
),

last_requests as (
    select session_id, arg_max(task_id, seq) as task, arg_max(text, seq)[:200] as detail, max(seq) as seq
    from tasks
    semi join scope using (session_id)
    group by session_id
),

-- The client interrupts a request when it hands the plan over to a new session.
handed_over as (
    select planned.session_id, planned.seq
    from account as planned
    semi join account as followed
        on followed.title = planned.title and followed.session_id <> planned.session_id
        and followed.witness = 'plan' and followed.weight > 0
    where planned.witness = 'plan' and planned.weight = 0
),

-- An interrupted request such as "commit this" names no work of its own, so it is finished once the work is merged.
needless as (
    select source
    from account
    join ledger_spans as spans on spans.session_id = account.session_id and seq between from_seq and to_seq
    join work_outcomes using (project, id)
    where witness = 'request' and title_grade = 0 and outcome = 'merged'
),

interruptions as (
    select session_id, 'interrupted' as reason, detail, max(ts) as ts, max(seq) as seq
    from last_requests
    join interrupted using (session_id, task)
    anti join handed_over on handed_over.session_id = last_requests.session_id and handed_over.seq > last_requests.seq
    anti join needless on needless.source = task
    group by session_id, detail
),

loose_ends as (
    select project, id, kind, ends.*
    from (from open_todos union all from failing_tests union all from interruptions) as ends
    join ledger_spans as spans on spans.session_id = ends.session_id and seq between from_seq and to_seq
),

-- Later events that finish a loose end. Each finishes those with the same `detail` anywhere in the project, and if it
-- `is_for_entry`, also any of its kind in the same ledger entry.
settlings as (
    select session_id, 'todo' as settles, text as detail, seq, ts, false as is_for_entry from todos where status = 'completed'
    union all
    select actions.session_id, 'tests', command[:200], seq, actions.ts, true
    from test_run join actions on action_id = action
    where test_run.result = 'pass'
    union all
    select session_id, 'interrupted', if(length(text) > 20, text[:200], null), seq, ts, true
    from tasks
    where task_id in (select task_id from actions semi join work_edits on action = action_id)
        and task_id not in (select task from interrupted)
),

settled as (
    select project, id, settlings.* from settlings join ledger_spans using (session_id) where seq between from_seq and to_seq
),

finished as (
    select project, id, decided_at as ts from work_outcomes where outcome = 'merged'
    union all
    select project, id, closed_at from entry_tracking where last_event = 'closed'
)

select project, session_id, ts, reason, detail
from loose_ends as loose
anti join settled as later
    on later.project = loose.project and later.ts > loose.ts and later.session_id <> loose.session_id
    and starts_with(reason, settles) and (later.detail = loose.detail or is_for_entry and later.id = loose.id)
-- Merged or closed work is finished, except a todo that was never begun in a session without a bead or branch.
anti join finished
    on finished.project = loose.project and finished.id = loose.id and finished.ts > loose.ts
    and not (kind = 'session' and reason = 'todo pending')
order by ts desc, session_id, reason, detail
