-- One row per response, compared with the one before it in its thread. A `stretch` is a run of responses between which
-- nothing left the context. Of the `prompt`'s tokens, `rebuilt` were cached before and had to be written again, `known`
-- are those plus the ones read from the cache, and at most `room` can be new tool results. `read_rate` and `fresh_rate`
-- are the dollars for one cached and one uncached token.
-- internal
with read_factors as (
    select model, arg_max(cache_read / input, (length(name), valid_from)) as read_factor
    from (select distinct model from responses)
    join archived.prices on contains(lower(model), name) and input > 0
    group by model
),

compactions as (
    select session_id, thread, seq from messages where kind = 'summary'
    union
    select session_id, thread, seq from responses where kind = 'compaction'
),

-- The response's cost is divided among its tokens by the usual ratios of prices, so the parts never exceed it.
priced as (
    select
        usage.*,
        compactions.seq as compacted_at,
        input_tokens + cache_write_tokens + cache_read_tokens as prompt,
        input_tokens + 1.25 * cache_write_tokens + 0.75 * cache_write_1h_tokens as fresh_weight,
        coalesce(read_factor, 0.1) as factor,
        greatest(0, 1 - 0.01 * web_searches / nullif(cost_usd, 0)) * cost_usd
            / nullif(fresh_weight + factor * cache_read_tokens + 5 * output_tokens, 0) as input_rate
    from usage
    left join read_factors using (model)
    asof left join compactions
        on compactions.session_id = usage.session_id and compactions.thread = usage.thread and usage.seq >= compactions.seq
    where usage.store_id is null and kind = 'message' and prompt > 0
),

compared as (
    select
        *,
        lag(prompt) over earlier as last_prompt,
        prompt - last_prompt - lag(output_tokens) over earlier as growth,
        least(lag(cache_write_tokens + cache_read_tokens) over earlier, prompt) - cache_read_tokens as missed,
        last_prompt is null or prompt < 0.5 * last_prompt
            or compacted_at is distinct from lag(compacted_at) over earlier as is_new_context,
        -- A prompt also shrinks when the client clears old results or a person rewinds. Neither records what went.
        prompt < 0.9 * last_prompt as is_trimmed,
        model <> lag(model) over earlier as is_other_model,
        task_id is distinct from lag(task_id) over earlier as is_new_request,
        epoch(ts - lag(ts) over earlier) as idle_seconds,
        coalesce(
            lag(if(cache_write_1h_tokens > 0, 3600, if(cache_write_tokens > 0, 300, null)) ignore nulls) over earlier, 300
        ) as cache_seconds
    from priced
    window earlier as (partition by session_id, thread order by seq, response_id)
)

select
    response_id, project, session_id, thread, seq, ts, prompt, growth,
    is_trimmed, is_other_model, is_new_request, idle_seconds, cache_seconds,
    count(*) filter (is_new_context or is_trimmed) over (
        partition by session_id, thread order by seq, response_id
    ) as stretch,
    -- A miss of under 1,024 tokens is the end of the prompt, which the client changes on every turn.
    if(not is_new_context and least(missed, cache_write_tokens) >= 1024, least(missed, cache_write_tokens), 0) as rebuilt,
    cache_read_tokens + rebuilt as known,
    if(is_new_context or is_trimmed, 0, greatest(0, least(growth, prompt - known))) as room,
    input_rate * factor as read_rate,
    input_rate * coalesce(fresh_weight / nullif(prompt - cache_read_tokens, 0), 1) as fresh_rate
from compared
