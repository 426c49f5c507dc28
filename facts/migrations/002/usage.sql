-- Format 2: the billed attempts of a request that fell back on another model, from the usage records that format 1
-- kept, since their transcripts may be gone. The rules are those of etl/read/usage.py.

create temp table iterations as
select
    usage.rowid as observation,
    usage.output_tokens as top_output,
    turn.key::integer as number,
    coalesce(turn.value ->> 'type', 'message') as type,
    turn.value ->> 'model' as own_model,
    list_transform(
        json_extract_string(turn.value, [
            '$.input_tokens', '$.output_tokens', '$.cache_creation_input_tokens', '$.cache_read_input_tokens',
            '$.cache_creation.ephemeral_1h_input_tokens', '$.cache_creation.ephemeral_5m_input_tokens'
        ]),
        lambda tokens: greatest(try_cast(tokens as integer), 0)::bigint
    ) as counts
from (select rowid, * from archived.usage where contains(raw::text, 'fallback_message')) as usage,
    json_each(raw, '$.iterations') as turn
where json_type(raw, '$.iterations') = 'ARRAY';

create temp table fallbacks as
select
    observation,
    max(number) filter (type = 'fallback_message') as last_number,
    arg_max_null(own_model, number) filter (type = 'fallback_message') as answerer,
    sum(counts[2]) <= max(top_output) as is_covered
from iterations
where type in ('message', 'fallback_message')
group by observation;

insert into archived.usage
select usage.* replace (
    response_key || '#' || number as response_key,
    api_id || '#' || number as api_id,
    'attempt' as kind,
    coalesce(own_model, model) as model,
    counts[1] as input_tokens,
    counts[2] as output_tokens,
    greatest(counts[3], counts[5] + counts[6]) as cache_write_tokens,
    counts[5] as cache_write_1h_tokens,
    counts[4] as cache_read_tokens,
    0 as web_searches,
    null as reported_cost_usd,
    null as raw
)
from archived.usage
join iterations on observation = usage.rowid
join fallbacks using (observation)
where type in ('message', 'fallback_message') and number < last_number and not is_covered and counts[2] > 0
    and coalesce(own_model <> answerer, true);

update archived.usage set model = answerer from fallbacks where observation = usage.rowid and answerer is not null;

drop table iterations;
drop table fallbacks;

alter table teammates.work add column client_priced_responses bigint;
alter table teammates.work add column incomplete_responses bigint;
