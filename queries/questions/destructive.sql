-- What did the agent delete, reset or force?
-- One row per destructive command, the latest first.
with scope as (
    select session_id, project, root from sessions where $project is null or project = $project
),

found as (
    select action, session_id, project, position, host, array_to_string([program] || args, ' ')[:300] as command
    from command
    join scope using (session_id)
    where operation = 'destructive'
)

select project, action as action_id, ts, host, found.command, outcome
from found
join actions on action_id = action
order by ts desc, action, position
