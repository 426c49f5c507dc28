-- One row per host that the agent's commands addressed, the busiest first and this machine last.
with contacts as (
    select subject as action, object as host, session_id, ts, "user" from facts where predicate = 'connects_to_host'
)

select
    host,
    count(distinct action) as calls,
    count(distinct session_id) as sessions,
    min("user") as "user",
    count(distinct "user") as people,
    coalesce(list(distinct program order by program) filter (program is not null), []) as programs,
    max(ts) as last_at,
    count(*) over () as total
from contacts
semi join (from sessions where $project is null or project = $project) using (session_id)
left join destination using (action, session_id, host)
where ($since is null or ts >= $since) and ($until is null or ts < $until)
group by host
order by host in ('localhost', '127.0.0.1', '0.0.0.0', '::1'), calls desc, host
limit $limit
