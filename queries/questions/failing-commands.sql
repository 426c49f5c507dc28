-- Which commands keep failing?
-- One row per project and command that failed twice or more. A failure that a pipe hid counts.
with scope as (
    select session_id, project from sessions where $project is null or project = $project
),

errors as (
    select action, min(line) as line from error_signature semi join scope using (session_id) group by action
),

-- A failure is blamed on the call's last test, build, lint or the like. Without one, it is blamed on the last command
-- that is not plumbing such as cd or echo, since earlier ones mostly prepare for it.
culprits as (
    select action, arg_max(coalesce(text, name), (text is not null, position)) as command
    from command
    semi join scope using (session_id)
    where not is_plumbing
    group by action
),

runs as (
    select
        project, session_id, ts, seq, errors.line,
        trim(regexp_replace(culprits.command, '\s+', ' ', 'g')) as command,
        outcome = 'error' or errors.line is not null
            or action_id in (select action from test_run where result = 'fail') as is_failure
    from actions
    join scope using (session_id)
    join culprits on culprits.action = action_id
    left join errors on errors.action = action_id
    where outcome in ('ok', 'error')
)

select
    project,
    command,
    count(*) filter (is_failure) as failures,
    count(*) as runs,
    count(distinct session_id) filter (is_failure) as sessions,
    arg_max(is_failure, (ts, seq)) as still_failing,
    arg_max(line, (ts, seq)) as last_error
from runs
group by project, command
having failures >= 2
order by failures desc, project, command
