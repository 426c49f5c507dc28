-- Ranks each copy of a session in the teammates' bundles. Of the sessions that share a row, the first in rank owns it.
-- As within a store, a session with no response of its own comes first, then the one whose first own response is the
-- earliest. Of several copies of one session, the one that ends last comes first. The order of merging does not matter.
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
