-- One row per item that a todo tool listed, created or moved to another status.
-- kept: session
-- internal
select
    action_id as action, session_id,
    if(item is null, text, last_value(text ignore nulls) over (partition by session_id, item order by seq)) as text,
    status
from action_todos join actions using (action_id, session_id)
where outcome in ('ok', 'pending')
