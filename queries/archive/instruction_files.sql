-- One row per session and instruction file that it loaded, first at `ts`. `kind` is the client's: User, Project, Local,
-- Managed or AutoMem. A file that `is_nested` came with a file that the agent read, not at the start.
select
    session_id, decoded ->> 'path' as path, min(decoded ->> 'kind') as kind,
    bool_and((decoded -> 'is_nested')::boolean) as is_nested, min(ts) as ts
from derived.session_events
where session_events.kind = 'instructions'
group by session_id, path
