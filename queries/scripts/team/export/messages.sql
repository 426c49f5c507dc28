-- One row per piece of text to send.
select messages.*, project
from messages
join local_sessions using (session_id)
where $project is null or project = $project
order by project, session_id, seq, message_id
