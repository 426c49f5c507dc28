-- What did the agent delete, reset or force?
-- One row per destructive command, the latest first.
select project, action_id, actions.ts, host, array_to_string([program] || args, ' ')[:300] as command, outcome
from command
join sessions using (session_id)
join actions on action_id = action
where operation = 'destructive' and ($project is null or project = $project)
order by actions.ts desc, action, position
