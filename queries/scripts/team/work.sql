-- Rewrites teammates.work for the projects in `reworked`. It has one row per piece of work, joined from the shares of
-- all stores that worked on it. Tokens and dollars come from `usage`, which counts each response once, so that the
-- ledger still adds up to `usage`.
delete from teammates.work where project in (from reworked);

create or replace temp table work_shares as
with spend_by_model as (
    select
        sent.store_id, sent.sent_project, sent.project, sent."user", coalesce(entry_id, sent.session_id) as id,
        usage.model, count(*) as responses, count(*) - count(cost_usd) as unpriced_responses,
        count(*) filter (is_client_priced) as client_priced_responses,
        count(*) filter (not usage.is_final) as incomplete_responses,
        sum(usage.input_tokens) as input_tokens, sum(usage.output_tokens) as output_tokens,
        sum(usage.cache_write_tokens) as cache_write_tokens, sum(usage.cache_read_tokens) as cache_read_tokens,
        sum(cost_usd::decimal(38, 10)) as cost_usd, min(usage.ts) as first_at, max(usage.ts) as last_at,
        list(distinct sent.session_id) as sessions
    from (from teammates.usage where project in (from reworked) and not (is_repeat or is_local)) as sent
    join (from usage where store_id is not null and project in (from reworked)) as usage using (response_id)
    group by all
),

spend as (
    select
        store_id, sent_project, project, "user", id, sum(columns('responses$|_tokens$'))::bigint,
        sum(cost_usd)::double as cost_usd, min(first_at) as first_at, max(last_at) as last_at,
        list(model order by cost_usd desc nulls last, responses desc, model) filter (model is not null) as models,
        flatten(list(sessions)) as sessions
    from spend_by_model
    group by store_id, sent_project, project, "user", id
),

counted_sessions as (
    select distinct store_id, sent_project, id
    from (select store_id, sent_project, id, unnest(sessions) as session_id from teammates.ledger where responses = 0)
    semi join (from teammates.sessions where not (is_repeat or is_local)) using (store_id, session_id)
),

sent as (
    from teammates.ledger
    where project in (from reworked)
)

-- The join is full, since `etl forget` can remove an entry and leave some of its responses.
select
    sent.* exclude (
        bundle_id, store_id, sent_project, project, "user", id, responses, unpriced_responses, input_tokens,
        output_tokens, cache_write_tokens, cache_read_tokens, tokens_total, cost_usd, models, sessions, started_at,
        last_active_at, active_seconds, iterations
    ),
    store_id, project, "user", id,
    coalesce(sent.started_at, first_at) as started_at,
    coalesce(sent.last_active_at, last_at) as last_active_at,
    -- If some of its responses count for another store, its time and requests shrink by the same share.
    coalesce(least(1, spend.responses / nullif(sent.responses, 0)), 1) as fraction,
    round(coalesce(sent.active_seconds, 0) * fraction)::bigint as active_seconds,
    round(coalesce(sent.iterations, 0) * fraction)::bigint as iterations,
    spend.responses, spend.unpriced_responses, spend.input_tokens, spend.output_tokens, spend.cache_write_tokens,
    spend.client_priced_responses, spend.incomplete_responses,
    spend.cache_read_tokens, if(spend.id is null, 0, spend.cost_usd) as cost_usd, spend.models,
    coalesce(sent.sessions, spend.sessions) as sessions
from sent
full join spend using (store_id, sent_project, project, "user", id)
where spend.id is not null
    or sent.responses = 0 and (len(sent.sessions) = 0 or (sent.store_id, sent.sent_project, sent.id) in (
        select (store_id, sent_project, id) from counted_sessions
    ));

insert into teammates.work by name
with parts as (
    from work_shares
    union all by name
    select *, (from own_user) as "user", '' as store_id from local_ledger semi join work_shares using (project, id)
),

ranked as materialized (
    select
        *,
        coalesce(input_tokens + output_tokens + cache_write_tokens + cache_read_tokens, 0) as tokens,
        row_number() over (partition by project, id order by last_active_at desc, store_id, title) as recency,
        row_number() over (partition by project, id order by cost_usd desc, tokens desc, store_id, title) as size,
        coalesce(list_position(
            ['bead', 'pull_request', 'plan', 'commit', 'session', 'branch', 'request', 'summary', 'id'], title_source
        ), 0) as title_rank,
        -- A clone that has seen the merge or the revert knows more than one that has not.
        (coalesce(list_position(['reverted', 'merged'], outcome), if(outcome <> 'unknown', 3, 4)), recency) as outcome_rank
    from parts
),

by_user as (
    select project, id, {
        'user': "user", 'tokens_total': sum(tokens)::bigint, 'cost_usd': sum(cost_usd::decimal(38, 10))::double,
        'unpriced_responses': coalesce(sum(unpriced_responses), 0)::bigint,
        'active_seconds': sum(active_seconds)::bigint,
        'commits': len(list_distinct(list_transform(flatten(list(coalesce(commits, []))), lambda made: made.hash)))
    } as share
    from ranked
    group by project, id, "user"
),

divided as (
    select project, id, list(share order by share.cost_usd desc, share.tokens_total desc, share."user") as shares
    from by_user
    group by project, id
),

joined as (
    select
        project,
        id,
        coalesce(arg_min(kind, list_position(['bead', 'pull_request', 'branch', 'session'], kind)), 'session') as kind,
        coalesce(arg_min(title, (title_rank, recency)), id) as title,
        coalesce(arg_min(title_source, (title_rank, recency)), 'id') as title_source,
        coalesce(bool_or(is_epic), false) as is_epic,
        coalesce(arg_min(status, (if(kind = 'bead', 0, outcome_rank[1]), recency)), 'done') as status,
        coalesce(arg_min(outcome, outcome_rank), 'unknown') as outcome,
        arg_min_null(outcome_reason, outcome_rank) as outcome_reason,
        min(started_at) as started_at,
        max(last_active_at) as last_active_at,
        arg_min(completed_at, recency) as ended_at,
        coalesce(sum(columns('^(active_seconds|iterations)$|responses$|_tokens$')), 0)::bigint,
        sum(tokens)::bigint as tokens_total,
        sum(cost_usd::decimal(38, 10))::double as cost_usd,
        arg_min(columns(
            '^(epic_id|booked_under|original_description|acceptance_criteria|spec_path|approach_taken|evaluation'
            || '|harness|pull_request_number|ticket|approach_source)$'
        ), recency),
        list_sort(list_distinct(flatten(list(columns('^(files_changed|files_created|branches|sessions)$'))))),
        flatten(list(columns('^(pull_requests|key_decisions|lessons_learned|commits)$') order by recency desc)),
        flatten(list(models order by size)) as models,
        coalesce(arg_min(verification, recency) filter (verification <> 'none'), 'none') as verification,
        coalesce(arg_min(has_unbacked_test_claim, recency), false) as has_unbacked_test_claim
    from ranked
    group by project, id
)

select
    * exclude (ended_at) replace (
        if(responses = 0, booked_under, null) as booked_under,
        list_filter(commits, lambda made, i: list_position(list_transform(commits, lambda c: c.hash), made.hash) = i)
            as commits,
        list_filter(pull_requests, lambda url, i: list_position(pull_requests, url) = i) as pull_requests,
        list_filter(key_decisions, lambda text, i: list_position(key_decisions, text) = i) as key_decisions,
        list_filter(lessons_learned, lambda text, i: list_position(lessons_learned, text) = i) as lessons_learned,
        list_filter(models, lambda name, i: list_position(models, name) = i) as models
    ),
    if(status = 'done', coalesce(ended_at, last_active_at), null) as completed_at,
    greatest(0, round(epoch(coalesce(completed_at, last_active_at) - started_at)))::bigint as duration_seconds,
    models[1] as model,
    shares[1]."user" as "user"
from joined
join divided using (project, id);

drop table work_shares;
