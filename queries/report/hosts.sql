-- One row per host that the agent's commands addressed, the busiest first and this machine last.
select
    host,
    count(distinct action) as calls,
    count(distinct session_id) as sessions,
    coalesce(list(distinct program order by program) filter (program is not null), []) as programs,
    max(ts) as last_at,
    count(*) over () as total
from connects_to_host
join (select session_id from sessions where $project is null or project = $project) using (session_id)
left join destination using (action, session_id, host)
where ($since is null or ts >= $since) and ($until is null or ts < $until)
group by host
order by host in ('localhost', '127.0.0.1', '0.0.0.0', '::1'), calls desc, host
limit $limit
