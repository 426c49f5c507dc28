-- What a session spent with one model.
select model, count(*) as responses, sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens,
    sum(cache_write_tokens) as cache_write_tokens, sum(cache_read_tokens) as cache_read_tokens,
    sum(cost_usd) as cost_usd, bool_or(is_client_priced) as is_client_priced
from usage where session_id = $session group by model order by model
