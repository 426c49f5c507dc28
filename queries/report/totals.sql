-- One row: what was spent in the period, and the times of its first and last response.
select
    count(*) as responses,
    coalesce(sum(tokens_total), 0) as tokens,
    sum(cost_usd) as cost_usd,
    count(*) - count(cost_usd) as unpriced_responses,
    count(*) filter (not is_final) as incomplete_responses,
    count(distinct session_id) as sessions,
    count(distinct project) as projects,
    count(distinct "user") as users,
    min(ts) as first_at,
    max(ts) as last_at
from usage
where ($project is null or project = $project)
    and ($since is null or ts >= $since) and ($until is null or ts < $until)
