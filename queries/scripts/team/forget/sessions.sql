-- One row per session that the store knows at all, forgotten ones included.
select session_id from local_sessions union select session_id from teammates.sessions
union select session_id from archived.events union select session_id from added.forgotten_sessions
