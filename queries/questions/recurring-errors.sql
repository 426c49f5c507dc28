-- Which errors come back?
-- One row per project and error signature seen in two calls or more.
with scope as (
    select session_id, project, root from sessions where $project is null or project = $project
),

errors as (
    select project, signature, action, session_id, ts from error_signature join scope using (session_id)
)

select project, signature, count(distinct session_id) as sessions, count(distinct action) as calls, max(ts) as last_at
from errors
group by project, signature
having calls >= 2
order by sessions desc, calls desc, project, signature
