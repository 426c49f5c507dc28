-- One API response, with its tokens and `cost_usd`: an estimate at the list prices of its day. For a model without
-- a known price it is the client's own figure, and `is_client_priced` is true; without that too, it is null.
-- Where `is_final` is false, the client never wrote the last count of output tokens.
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
    from (select model from responses union select model from teammates.usage union select model from client_costs)
),

-- A model's name loses only known additions: a provider's prefix, a region, a version and a date. The rest must match a
-- price exactly.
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
        coalesce(nullif(plain_name, ''), spelling) as bare_name,
        is_regional and spelling not in (select name from archived.prices) as is_regional,
        case when spelling in (select name from archived.prices) then spelling else plain_name end as name
    from undecorated
),

-- A fork's count includes its parent's, so the client's total cannot be used as it is. It is turned into a rate per
-- token, with each kind of token weighted by its usual price.
client_rates as (
    select
        session_id,
        bare_name,
        sum(cost_usd) / nullif(
            sum(input_tokens + 5.0 * output_tokens + 1.25 * cache_write_tokens + 0.1 * cache_read_tokens), 0
        ) as client_rate
    from client_costs
    join names using (model)
    -- The client prices an unknown model like its default one, which is no guide for other makers' models.
    where cost_usd > 0 and cost_usd < 1e9 and (contains(bare_name, 'claude') or not has_guessed_price)
    group by all
),

priced as not materialized (
    select
        calls.*,
        coalesce(
            if(reported_cost_usd between 0 and 1e9, reported_cost_usd, null),
            client_rate * (
                calls.input_tokens + 5.0 * calls.output_tokens + 1.25 * calls.cache_write_tokens
                + 0.1 * calls.cache_read_tokens
            )
        ) as client_usd,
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
        + calls.web_searches * card.web_search as list_usd
    from calls
    left join names using (model)
    left join client_rates using (session_id, bare_name)
    left join archived.prices as card
        on card.name = names.name
        and card.speed = case when calls.speed = 'fast' then 'fast' else 'standard' end
        and coalesce(calls.ts, timestamp '9000-01-01') >= card.valid_from
        and coalesce(calls.ts, timestamp '9000-01-01') < card.valid_until
        and calls.input_tokens::bigint + calls.cache_write_tokens + calls.cache_read_tokens > card.prompt_above
        and calls.input_tokens::bigint + calls.cache_write_tokens + calls.cache_read_tokens <= card.prompt_up_to
)

select
    * exclude (client_usd, list_usd),
    input_tokens + output_tokens + cache_write_tokens + cache_read_tokens as tokens_total,
    coalesce(list_usd, client_usd) as cost_usd,
    list_usd is null and client_usd is not null as is_client_priced
from priced
