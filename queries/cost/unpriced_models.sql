-- One model that has responses without a price, in one project. They are left out of every sum of dollars.
select
    project,
    coalesce(model, '(unnamed)') || case when speed = 'fast' then ' in fast mode' else '' end as model,
    count(*) as responses,
    sum(tokens_total)::bigint as tokens_total
from usage
where cost_usd is null
group by all
