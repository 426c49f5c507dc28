-- Which hosts did the agent connect to?
-- One row per host.
with scope as (
    select session_id, project, root from sessions where $project is null or project = $project
),

contacts as (
    select host, action, session_id, program, ts
    from connects_to_host
    join scope using (session_id)
    left join destination using (action, session_id, host)
)

select
    host,
    count(distinct action) as calls,
    count(distinct session_id) as sessions,
    coalesce(list(distinct program order by program) filter (program is not null), []) as programs,
    max(ts) as last_at
from contacts
group by host
order by calls desc, host
