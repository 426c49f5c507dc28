-- Which command really runs the tests here?
-- One row per project, folder and test command that has passed: the most proven first.
with scope as (
    select session_id, project, root from sessions where $project is null or project = $project
),

results as (
    select action, bool_and(result = 'pass') as has_passed, bool_or(result = 'fail') as has_failed, max(ts) as ts
    from test_run
    semi join scope using (session_id)
    group by action
),

-- Filters and test files vary from run to run. Runs that differ only in those are one way to run the tests,
-- and its shortest spelling that passed stands for it.
runs as (
    select
        project, session_id, action, has_passed, has_failed, ts, text, host,
        case when cwd = root then '.' when starts_with(cwd, root || '/') then cwd[length(root) + 2:] else cwd end as folder,
        left(text, strpos(text, program) - 1) || name as way
    from command
    join scope using (session_id)
    join results using (action)
    where operation = 'test'
)

select
    project,
    arg_min(text, (length(text), text)) filter (has_passed) as command,
    coalesce(host || ':', folder) as folder,
    count(distinct action) filter (has_passed) as passes,
    count(distinct action) filter (has_failed) as failures,
    count(distinct session_id) as sessions,
    max(ts) filter (has_passed) as last_passed_at
from runs
group by project, way, host, runs.folder
having passes > 0
order by project, passes desc, command, folder
