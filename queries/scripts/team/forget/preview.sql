-- One row per session that loses anything, with the number of its messages, tool calls and responses that go.
with lost (session_id, kind, id) as (
    select session_id, 'message', message_id from archived.messages where {archived_messages}
    union select session_id, 'message', message_id from teammates.messages where {teammates_messages}
    union select session_id, 'action', action_id from archived.calls where {archived_calls}
    union select session_id, 'action', action_id from teammates.actions where {teammates_actions}
    union select session_id, 'action', arguments[1] from teammates.facts
        where predicate = 'used_tool' and ({teammates_facts})
    union select session_id, 'response', api_id from archived.usage where {archived_usage}
    union select session_id, 'response', response_id from teammates.usage where {teammates_usage}
),

counts as (
    select
        session_id,
        count(*) filter (kind = 'message') as messages,
        count(*) filter (kind = 'action') as actions,
        count(*) filter (kind = 'response') as responses
    from lost
    group by session_id
)

select session_id, is_whole, project, "user", title, started_at, coalesce(columns('^(messages|actions|responses)$'), 0)
from doomed_sessions
anti join (from added.forgotten_sessions where is_whole) using (session_id)
left join sessions using (session_id)
left join counts using (session_id)
order by started_at, session_id
