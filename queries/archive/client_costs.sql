-- One row per session and model: the client's own last count of tokens and cost, as of the session's end at `ts`.
-- A fork's count includes that of the session it came from, so do not add up sessions.
with runs as (
    select
        session_id, try_cast(value ->> 'startTime' as double) as started, min(total) as first_total,
        max(total) as last_total, arg_max(value -> 'modelUsage', (total, generation, line)) as models
    from (select *, try_cast(value ->> 'totalCostUSD' as double) as total from archived.events)
    where kind = 'cost-state' and json_type(value, 'modelUsage') = 'OBJECT'
    group by all
),
-- A resumed session goes on from its count. Where the count began again, the earlier one is added.
counts as (
    from runs
    qualify coalesce(lead(first_total) over (partition by session_id order by started) < last_total, true)
)
select
    session_id, model.key as model,
    sum(try_cast(model.value ->> 'inputTokens' as bigint))::bigint as input_tokens,
    sum(try_cast(model.value ->> 'outputTokens' as bigint))::bigint as output_tokens,
    sum(try_cast(model.value ->> 'cacheCreationInputTokens' as bigint))::bigint as cache_write_tokens,
    sum(try_cast(model.value ->> 'cacheReadInputTokens' as bigint))::bigint as cache_read_tokens,
    sum(try_cast(model.value ->> 'costUSD' as double)) as cost_usd,
    max(ended_at) as ts
from counts join local_sessions using (session_id), json_each(models) as model
group by all
