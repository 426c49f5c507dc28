-- Where were the house rules broken?
-- One row per breach, the latest first.
select project, ts, breach, detail, fact_id
from breaches
where $project is null or project = $project
order by ts desc, fact_id
