-- One row per remembered spec, then per plan approved in the period, the newest first.
with specs as (
    select spec_path, parse_filename(spec_path) as title, project, null::timestamp as ts, 'spec' as origin
    from added.specs
    where $project is null or project is null or project = $project
),

plans as (
    select 'plan:' || plan as spec_path, title, project, min(ts) as ts, 'plan' as origin
    from plan_step
    join sessions using (session_id)
    where ($project is null or project = $project)
        and ($since is null or ts >= $since) and ($until is null or ts < $until)
    group by all
)

select *, count(*) over () as total
from (from specs union all from plans)
order by origin desc, ts desc, spec_path
limit $limit
