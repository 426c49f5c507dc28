-- One session of which anything is kept.
select session_id from local_sessions union select session_id from teammates.sessions
union select session_id from archived.events union select session_id from added.forgotten_sessions
