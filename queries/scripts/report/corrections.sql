-- One row per correction that a person gave twice or more. Its `state` compares the number of sessions since it was last
-- given (`sessions_since`) with the most sessions that ever passed between two of its repeats (`longest_gap`):
--   recurring   The present silence is no longer than an earlier one, so it may well come again.
--   stopped     The silence is the longest yet, and has lasted three sessions or more.
--   early       The silence is the longest yet, but has lasted fewer than three sessions.
with told as (
    select key, session_id, min(ts) as ts
    from knowledge_evidence
    where source = 'user' and rule in ('correction', 'standing-preference') and not is_echo
        and ($project is null or project = $project) and ($until is null or ts < $until)
    group by key, session_id, evidence_id
),

repeated as (
    select key, k.content, k.project, k."user", told.session_id, told.ts, lead(told.ts) over (partition by key order by told.ts) as next_at
    from told
    join knowledge as k using (key)
    where k.status in ('active', 'candidate')
    qualify count(*) over (partition by key) >= 2
),

gaps as (
    select
        *,
        (
            select count(*) from local_sessions as s
            where (r.project is null or s.project = r.project) and s.started_at > r.ts
                and coalesce(s.ended_at < r.next_at, $until is null or s.started_at < $until)
        ) as quiet_sessions
    from repeated as r
),

summed as (
    select
        key,
        content,
        project,
        "user",
        count(*) as times,
        count(distinct session_id) as sessions,
        max(ts) as last_at,
        max(quiet_sessions) filter (next_at is null) as sessions_since,
        max(quiet_sessions) filter (next_at is not null) as longest_gap
    from gaps
    group by all
),

-- A bundle tells only the first and the last time, so the mean gap between a teammate's sessions stands in.
sent as (
    select
        k.key,
        k.content,
        k.project,
        k."user",
        k.evidence_count as times,
        k.session_count as sessions,
        k.confirmed_at as last_at,
        count(*) filter (s.started_at > k.confirmed_at) as sessions_since,
        ceil(greatest(count(*) filter (s.started_at > k.ts and s.ended_at < k.confirmed_at) - greatest(k.session_count - 2, 0), 0)
            / (k.evidence_count - 1))::bigint as longest_gap
    from knowledge as k
    left join sessions as s on s."user" = k."user" and s.project = k.project and ($until is null or s.started_at < $until)
    where k.store_id is not null and k.source = 'user' and k.kind in ('correction', 'commitment') and k.evidence_count >= 2
        and ($project is null or k.project = $project) and ($until is null or k.confirmed_at < $until)
    group by k.key, k.content, k.project, k."user", k.evidence_count, k.session_count, k.confirmed_at
)

select
    *,
    case when sessions_since <= longest_gap then 'recurring' when sessions_since >= 3 then 'stopped' else 'early' end as state,
    count(*) over () as total
from (from summed union all by name from sent)
where $since is null or last_at >= $since
order by state = 'stopped', times desc, last_at desc, key
limit $limit
