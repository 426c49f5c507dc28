-- One row per project and error seen in two calls or more, with its smallest proven fix. Error lines that always came
-- together are one error, and `other_lines` counts the rest of them. Errors of the agent's own file tools, such as an
-- edit of a file that it had not read, come last: they are frequent, and say little about the project.
with seen as (
    select
        project, object as signature, arguments[3] as line, subject as action, session_id, ts,
        subject in (select action_id from actions where kind in ('read', 'edit', 'write', 'search')) as is_slip
    from facts
    join (select session_id, project from sessions where $project is null or project = $project) using (session_id)
    where predicate = 'error_signature' and ($since is null or ts >= $since) and ($until is null or ts < $until)
),

recurring as (
    select
        project,
        signature,
        arg_max(line, (ts, action, line)) as line,
        list_sort(list_distinct(list(action))) as actions,
        count(distinct session_id) as sessions,
        max(ts) as last_at,
        bool_and(is_slip) as is_slip
    from seen
    group by project, signature
    having count(distinct action) >= 2
),

smallest_fixes as (
    select
        project,
        signature,
        first({'change': change, 'files': len(files)} order by is_silenced, len(files), ts desc, failure_id) as fix
    from fixes
    group by all
),

together as (
    select
        project,
        -- A line that names the cause says more than one that names the failed test.
        first(
            {'line': coalesce(line, signature), 'fix': fix}
            order by fix is null, starts_with(signature, 'FAIL '), signature
        ) as shown,
        count(*) - 1 as other_lines,
        len(actions) as calls,
        sessions,
        last_at,
        is_slip
    from recurring
    left join smallest_fixes using (project, signature)
    group by project, actions, sessions, last_at, is_slip
)

select * exclude (shown), shown.line as line, shown.fix as fix, count(*) over () as total
from together
order by is_slip, sessions desc, calls desc, last_at desc, project, line
limit $limit
