-- One row per session and bundle that holds it, with its rank as the owner of what it shares with another.
-- Forks rank as they do within a store: by their first response of their own, and having none wins. Of several copies
-- of one session the fullest wins. Nothing here depends on the order of merging.
create or replace temp table teammates_claims as
with unshared as (
    select min(session_id) as session_id, min(ts) as ts
    from teammates.usage
    group by response_id
    having min(session_id) = max(session_id)
),

beginnings as (
    select session_id, min(ts) as first_own_at from unshared group by session_id
)

select bundle_id, session_id, row_number() over (
    order by first_own_at nulls first, session_id, ended_at desc, title is null, "user", store_id, bundle_id
) as claim
from teammates.sessions
left join beginnings using (session_id)
