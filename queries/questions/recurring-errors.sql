-- Which errors come back?
-- One row per project and error signature seen in two calls or more.
select project, signature, count(distinct session_id) as sessions, count(distinct action) as calls, max(ts) as last_at
from error_signature
join sessions using (session_id)
where $project is null or project = $project
group by project, signature
having calls >= 2
order by sessions desc, calls desc, project, signature
