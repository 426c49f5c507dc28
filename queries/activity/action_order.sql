-- One row per tool call that has a successor in its thread.
-- kept: session
-- internal
select
    action_id as action,
    session_id,
    lead(action_id) over (partition by session_id, thread order by seq, action_id) as next
from actions
qualify next is not null
