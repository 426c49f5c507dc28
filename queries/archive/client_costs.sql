-- One row per session and model: the client's own last count of tokens and cost, as of the session's end at `ts`. A
-- fork's count includes that of the session it came from, so do not add up sessions. `has_guessed_price` says that the
-- client did not know the price of one of the session's models.
with runs as (
    select
        session_id, try_cast(decoded ->> 'started' as double) as started, min(total) as first_total,
        max(total) as last_total, arg_max(decoded -> 'models', (total, generation, line)) as models,
        arg_max_null(decoded ->> 'has_guessed_price', (total, generation, line)) as guess
    from (select *, try_cast(decoded ->> 'cost_usd' as double) as total from archived.events)
    where kind = 'cost-state' and json_exists(decoded, '$.models')
    group by all
),
-- A resumed session usually carries its count on, and only its last run counts. If the count started again from zero,
-- the run before it counts too.
counts as (
    from runs
    qualify coalesce(lead(first_total) over (partition by session_id order by started) < last_total, true)
)
select
    session_id, model.key as model,
    sum(try_cast(model.value ->> 'input_tokens' as bigint))::bigint as input_tokens,
    sum(try_cast(model.value ->> 'output_tokens' as bigint))::bigint as output_tokens,
    sum(try_cast(model.value ->> 'cache_write_tokens' as bigint))::bigint as cache_write_tokens,
    sum(try_cast(model.value ->> 'cache_read_tokens' as bigint))::bigint as cache_read_tokens,
    sum(try_cast(model.value ->> 'cost_usd' as double)) as cost_usd,
    max(ended_at) as ts,
    bool_or(guess is not distinct from 'true') as has_guessed_price
from counts join local_sessions using (session_id), json_each(models) as model
group by all
