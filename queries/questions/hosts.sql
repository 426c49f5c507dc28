-- Which hosts did the agent connect to?
-- One row per host.
select
    host,
    count(distinct action) as calls,
    count(distinct session_id) as sessions,
    coalesce(list(distinct program order by program) filter (program is not null), []) as programs,
    max(ts) as last_at
from connects_to_host
join sessions using (session_id)
left join destination using (action, session_id, host)
where $project is null or project = $project
group by host
order by calls desc, host
