-- Which tool results, repeated reads and cache rebuilds put the most tokens into context, and what did they cost?
-- One row per project and file, command, tool or cause of a rebuild. `percent` is of the project's whole cost.
with spent as (
    select project, sum(cost_usd) as spent_usd from usage where store_id is null group by project
)

select
    project,
    kind,
    what,
    count(*) as times,
    sum(tokens)::bigint as tokens,
    round(sum(cost_usd), 2) as cost_usd,
    round(100 * sum(cost_usd) / nullif(any_value(spent_usd), 0), 1) as percent,
    arg_max(session_id, (coalesce(cost_usd, 0), tokens, id)) as worst_session_id
from context_costs as costs
join spent using (project)
where ($project is null or project = $project) and costs.tokens > 0
group by project, kind, what
order by sum(costs.cost_usd) desc nulls last, sum(costs.tokens) desc, project, kind, what
