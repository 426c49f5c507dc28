-- One message or action of a session, this store's or a teammate's.
with messages as (from messages union all by name from teammates.messages where not (is_repeat or is_local)),
actions as (from actions union all by name from teammates.actions where not (is_repeat or is_local))
select seq, ts, thread, 'message' as step, message_id as id, author, kind, text
from messages where session_id = $session
union all by name
select seq, ts, thread, 'action' as step, action_id as id, kind, tool, input, outcome, output, path as text
from actions where session_id = $session
order by seq
