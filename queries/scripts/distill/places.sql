-- One row per action and message of these sessions, with its place in the transcript.
select action_id as id, file, line from actions where list_contains($sessions, session_id)
union all
select message_id, file, line from messages where list_contains($sessions, session_id)
