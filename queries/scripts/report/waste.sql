-- One row per project and file, command, tool or cause of a cache rebuild, the costliest first. `kinds` divides the
-- cost of all of them, not only of those listed.
with summed as (
    select project, kind, what, count(*) as times, sum(tokens)::bigint as tokens, sum(cost_usd) as cost_usd
    from context_costs
    where context_costs.tokens > 0 and ($project is null or project = $project)
        and ($since is null or ts >= $since) and ($until is null or ts < $until)
    group by project, kind, what
),

kinds as (
    select kind, coalesce(sum(cost_usd), 0) as cost_usd from summed group by kind
)

select *, count(*) over () as total, (select list(kinds) from kinds) as kinds
from summed
order by cost_usd desc nulls last, tokens desc, project, kind, what
limit $limit
