-- One row per session to send. Its title counts as text, since it is a prompt or was written from one.
select * replace (if($with_text, title, null) as title)
from local_sessions
where $project is null or project = $project
order by project, started_at, session_id
