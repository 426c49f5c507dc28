-- One row: the number of stored answers, and the dollars spent in all and since $day_start.
select
    (select count(*) from added.answers) as answers,
    round(coalesce(sum(cost_usd), 0), 6) as cost_usd,
    round(coalesce(sum(cost_usd) filter (called_at > $day_start), 0), 6) as last_day_cost_usd
from added.model_calls
