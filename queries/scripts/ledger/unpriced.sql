-- One model without a price, the most used first.
select
    is_client_priced, model, coalesce(speed = 'fast', false) as is_fast, count(*) as responses,
    sum(tokens_total) as tokens
from usage
where (cost_usd is null or is_client_priced) and ($project is null or project = $project)
group by all
order by tokens desc, model
