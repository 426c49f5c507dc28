-- One row per tool call to send.
select actions.*, project
from actions
join local_sessions using (session_id)
where $project is null or project = $project
order by project, session_id, seq, action_id
