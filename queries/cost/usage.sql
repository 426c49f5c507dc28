-- One API response, with its tokens and `cost_usd`: an estimate at the list prices of its day, null for a model
-- without a known price. Where `is_final` is false, the client never wrote the last count of output tokens.
-- `user` and `store_id` are as in `sessions`. Teammates' responses are priced here too, so that one price list holds.
with calls as not materialized (
    select *, (from own_user) as "user", null::text as store_id from local_usage
    union all by name
    select * exclude (bundle_id, sent_project, is_repeat, is_local, entry_id)
    from teammates.usage
    where not (is_repeat or is_local)
),

spellings as (
    select distinct model, regexp_replace(lower(model), '\[1m\]$', '') as spelling
    from (select model from responses union select model from teammates.usage)
),

-- Only known decorations go: a provider's prefix, a region, a version, a date. What is left must match exactly.
undecorated as (
    select
        model,
        spelling,
        regexp_matches(spelling, '(^|/)((us|eu|au|jp|apac|us-gov)\.)?anthropic\.') as is_regional,
        replace(regexp_extract(
            spelling,
            '^(?:arn:.*/|anthropic/)?(?:[a-z-]+\.)??(?:anthropic\.)?(claude-.+?)'
            || '(?:-v\d)?(?:[-@]\d{8}|[-@]latest)?(?:-v\d(?::\d)?)?$',
            1
        ), '.', '-') as plain_name
    from spellings
),

names as (
    select
        model,
        is_regional and spelling not in (select name from archived.prices) as is_regional,
        case when spelling in (select name from archived.prices) then spelling else plain_name end as name
    from undecorated
)

select
    calls.*,
    calls.input_tokens + calls.output_tokens + calls.cache_write_tokens + calls.cache_read_tokens as tokens_total,
    (
        calls.input_tokens * card.input
        + calls.output_tokens * card.output
        + (calls.cache_write_tokens - calls.cache_write_1h_tokens) * card.cache_write
        + calls.cache_write_1h_tokens * card.cache_write_1h
        + calls.cache_read_tokens * card.cache_read
    ) / 1e6
    * case when calls.geo = 'us' then card.us_factor when names.is_regional then card.regional_factor else 1 end
    * case when calls.service_tier = 'batch' then 0.5 else 1 end
    -- A refusal that comes before any output is not billed.
    * case when calls.stop_reason = 'refusal' and calls.output_tokens = 0 then 0 else 1 end
    + calls.web_searches * card.web_search as cost_usd
from calls
left join names using (model)
left join archived.prices as card
    on card.name = names.name
    and card.speed = case when calls.speed = 'fast' then 'fast' else 'standard' end
    and coalesce(calls.ts, timestamp '9000-01-01') >= card.valid_from
    and coalesce(calls.ts, timestamp '9000-01-01') < card.valid_until
    and calls.input_tokens::bigint + calls.cache_write_tokens + calls.cache_read_tokens > card.prompt_above
    and calls.input_tokens::bigint + calls.cache_write_tokens + calls.cache_read_tokens <= card.prompt_up_to
