-- Which command really runs the tests here?
-- One row per project, folder and test command that has passed: the most proven first.
with results as (
    select action, bool_and(result = 'pass') as has_passed, bool_or(result = 'fail') as has_failed from test_run group by action
),

-- Filters and test files vary from run to run. Runs that differ only in those are one `way` to run the tests,
-- and the shortest of them that passed is shown.
runs as (
    select project, session_id, action, has_passed, has_failed, ts, text, host, way, coalesce(folder, cwd) as folder
    from placed_commands
    join results using (action)
    where operation = 'test' and ($project is null or project = $project)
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
