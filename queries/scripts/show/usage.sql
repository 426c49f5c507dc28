-- What a session spent with one model.
select model, count(*) as responses, sum(columns('^(input|output|cache_write|cache_read)_tokens$')),
    sum(cost_usd) as cost_usd, bool_or(is_client_priced) as is_client_priced
from usage where session_id = $session group by model order by model
