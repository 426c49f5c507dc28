-- One API response of this store's own sessions, unpriced, with its project and the type of agent that got it.
-- internal
with agents as (
    select session_id, thread, min(agent_type) as agent_type
    from subagents
    group by all
)

select
    responses.*,
    sessions.project,
    case when responses.thread = 'main' then 'main' else coalesce(agents.agent_type, 'subagent') end as agent
from responses
left join local_sessions as sessions using (session_id)
left join agents using (session_id, thread)
