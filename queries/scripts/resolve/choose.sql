-- Chooses one observation of each message, call, result and response, for the sessions in `touched`.
-- `touched` holds every session that shares anything with one of them, so no other session can change.

-- Joining these first lets a scan skip the rows of other files. Their numbers sort as their paths do, and faster.
create or replace temp table files as
select source_id, path as file, harness, row_number() over (order by path, source_id)::integer as file_number
from archived.sources
where source_id in (select source_id from archived.session_sources semi join touched using (session_id));

-- A thing that several sessions hold belongs to the first of them in this ranking: a session with no record of its own,
-- then by the earliest own record, then by id. Sessions known only from an SDK stream come after all others, and among
-- those, one with no record of its own comes last.
create or replace temp table owners as
with records as (
    select min(session_id) as session_id, min(ts) as ts
    from archived.occurrences semi join files using (source_id) semi join touched using (session_id)
    where ts is not null
    group by thing
    having min(session_id) = max(session_id)
),
streams as (
    select session_id, true as is_stream
    from archived.messages semi join files using (source_id)
    where thread = 'main'
    group by session_id having bool_and(is_nested)
)
select session_id, row_number() over (
    order by bool_or(is_stream) nulls first, count(is_stream) > 0 and min(ts) is null, min(ts) nulls first, session_id
) as claim
from touched left join records using (session_id) left join streams using (session_id)
group by session_id;

create or replace temp table chosen_messages as
with observed as (
    select
        row_id, message_id, session_id, thread, is_nested, ts, clock, cwd, branch, version, entrypoint, line, block,
        author, kind, claim, file_number
    from archived.messages join files using (source_id) join owners using (session_id)
    qualify row_number() over (partition by session_id, likeness order by is_nested, file_number, line, row_id) = 1
)
from observed
qualify row_number() over (
    partition by message_id order by claim, thread <> 'main', is_nested, file_number, line, row_id
) = 1;

-- Text from the queue or an SDK stream counts only if the client logged it nowhere else. The logged copy may be marked
-- as the client's own and cut short, so such a copy is compared by its start.
delete from chosen_messages
where row_id in (
    with said as (
        select row_id, session_id, author, text, (kind = 'unqueued')::int * 2 + is_nested::int as distance
        from archived.messages semi join files using (source_id)
        semi join (from chosen_messages where kind = 'unqueued' or is_nested and thread = 'main') using (session_id)
        where author in ('human', 'harness')
    )
    select row_id from said
    qualify author = 'human' and (
        distance > min(distance) over (partition by session_id, text)
        or distance > 0 and bool_or(author = 'harness' and distance = 0) over (partition by session_id, left(text, 250))
    )
);

create or replace temp table chosen_calls as
with calls as (
    select
        row_id, action_id, session_id, thread, is_nested, ts, clock, cwd, branch, version, entrypoint, line, block,
        kind, response_key, file_number
    from archived.calls join files using (source_id) join owners using (session_id)
    qualify row_number() over (
        partition by action_id order by claim, thread <> 'main', is_nested, file_number, line, row_id
    ) = 1
),
results as (
    select action_id, row_id as result_row_id, searches
    from archived.results join files using (source_id) join owners using (session_id)
    qualify row_number() over (
        partition by action_id order by standing, claim, is_nested, file_number, line, row_id
    ) = 1
)
from calls left join results using (action_id);

create or replace temp table chosen_responses as
with observed as not materialized (
    select usage.* exclude (raw, source_id, generation, block), claim, file_number
    from archived.usage join files using (source_id) join owners using (session_id)
),
-- Most responses were seen once, and skip the sorting that the others need.
repeated_ids as (
    select api_id
    from archived.usage semi join files using (source_id) semi join owners using (session_id)
    group by api_id having count(*) > 1
),
repeated as (
    from observed semi join repeated_ids using (api_id)
    -- A side question replays its parent's responses under new request ids.
    qualify not (
        thread <> 'main' and has_request_id
        and bool_or(thread = 'main' and has_request_id) over (partition by session_id, api_id)
    )
),
-- Lines without a request id join a response that has one, the file's copy of a nested line, or what they replay.
identified as (
    select *, case when has_request_id then response_key else coalesce(
        min(case when has_request_id then response_key end) over (partition by api_id, inputs),
        case when is_nested then first_value(response_key) over (
            partition by session_id, thread, api_id, inputs order by is_nested, response_key
        ) end,
        first_value(response_key) over (
            partition by session_id, thread, api_id, inputs, replayed_at order by file_number, line
        )
    ) end as identity
    from (
        select
            *,
            concat_ws(' ', input_tokens, cache_write_tokens, cache_read_tokens) as inputs,
            coalesce(min(ts) over (partition by session_id, response_key)::varchar, response_key) as replayed_at
        from repeated
    )
),
merged as (
    select
        identity,
        min({
            claim: claim, is_side: thread <> 'main', is_nested: is_nested, file_number: file_number, line: line,
            session_id: session_id,
            thread: thread, ts: ts, clock: clock, cwd: cwd, branch: branch, version: version, entrypoint: entrypoint
        }) as first_line,
        max({
            output_tokens: output_tokens, input_tokens: input_tokens, cache_write_tokens: cache_write_tokens,
            cache_write_1h_tokens: cache_write_1h_tokens, cache_read_tokens: cache_read_tokens
        }) as largest,
        max(api_id) as api_id, max(kind) as kind, max(web_searches) as counted_searches,
        -- After a fallback, only the last line names the model that answered.
        arg_max(model, (stop_reason is not null, output_tokens, model)) as model,
        min(speed) as speed, max(geo) as geo, max(service_tier) as service_tier, max(stop_reason) as stop_reason,
        max(reported_cost_usd) as reported_cost_usd
    from identified
    group by identity
),
responses as (
    select
        if(count(*) over (partition by api_id) = 1, api_id, replace(identity, ' ', ':')) as response_id,
        unnest(first_line), unnest(largest), * exclude (first_line, largest)
    from merged
    union all by name
    select api_id as response_id, response_key as identity, web_searches as counted_searches, * exclude (web_searches)
    from observed anti join repeated_ids using (api_id)
),
searches as (
    select coalesce(identity, response_key) as identity, sum(searches) as searches
    from chosen_calls left join (select distinct response_key, identity from identified) using (response_key)
    where response_key is not null
    group by all
)
select
    * exclude (identity, api_id, response_key, has_request_id, claim, is_side, counted_searches, searches),
    coalesce(nullif(counted_searches, 0), searches, 0) as web_searches
from responses left join searches using (identity);
