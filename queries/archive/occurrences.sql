-- One row per message, action or response and each session that it occurs in, forks' copies included.
select 'message' as kind, message_id as id, session_id from archived.messages
union
select 'action', action_id, session_id from archived.calls
union
select 'response', api_id, session_id from archived.usage
