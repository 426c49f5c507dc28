-- One row per series of a chart of spend, the costliest first, with its spend in each $grain. `dimension` says what the
-- chart divides by, such as model. All series after the first $series are joined into one, and `members` counts them.
with spent as (
    select
        if(ts between $first and $last, date_trunc($grain, timezone($zone, timezone('UTC', ts)))::date, null) as period,
        coalesce(model, '') as model,
        coalesce(project, '') as project,
        coalesce(agent, '') as agent,
        coalesce("user", '') as "user",
        coalesce(harness, '') as harness,
        sum(cost_usd) as cost_usd
    from usage
    left join (select session_id, min(harness) as harness from sessions group by all) using (session_id)
    where ($project is null or project = $project)
        and ($since is null or ts >= $since) and ($until is null or ts < $until)
    group by all
),

divided as (
    from spent unpivot (name for dimension in (model, project, agent, "user", harness))
),

places as (
    select
        dimension,
        name,
        least(row_number() over (partition by dimension order by round(sum(cost_usd), 6) desc, name), $series + 1) as place
    from divided
    group by dimension, name
),

series as (
    select dimension, place, min(name) as name, count(*) as members from places group by all
),

periods as (
    select dimension, place, period, sum(cost_usd) as cost_usd
    from divided
    join places using (dimension, name)
    group by all
)

select
    dimension,
    place,
    name,
    members,
    sum(cost_usd) as cost_usd,
    coalesce(list((period, cost_usd) order by period) filter (period is not null and cost_usd > 0), []) as periods
from series
join periods using (dimension, place)
group by dimension, place, name, members
order by dimension, place
