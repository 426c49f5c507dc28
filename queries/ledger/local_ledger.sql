-- One piece of work of this store's own sessions and commits, in one project.
-- internal
with spans as materialized (
    select * from ledger_spans
),

spend_by_model as (
    select
        spans.project,
        spans.id,
        usage.model,
        count(*) as responses,
        count(*) - count(cost_usd) as unpriced_responses,
        count(*) filter (is_client_priced) as client_priced_responses,
        count(*) filter (not usage.is_final) as incomplete_responses,
        sum(columns('^(input|output|cache_write|cache_read)_tokens$|^tokens_total$')),
        -- A sum of decimals, unlike one of doubles, does not depend on the order of the rows.
        sum(cost_usd::decimal(38, 10)) as cost_usd
    from usage
    join spans on spans.session_id = usage.session_id and usage.seq between from_seq and to_seq
    where usage.store_id is null
    group by all
),

spend as (
    select
        project,
        id,
        sum(columns('responses$|tokens'))::bigint,
        sum(cost_usd)::double as cost_usd,
        list(model order by cost_usd desc nulls last, responses desc, model) filter (model is not null) as models
    from spend_by_model
    group by project, id
),

effort as (
    select
        owners.project,
        owners.id,
        min(owners.kind) as kind,
        min(parts.started_at) as started_at,
        max(parts.ended_at) as ended_at,
        sum(active_seconds) as active_seconds,
        len(list_distinct(flatten(list(task_ids)))) as iterations,
        flatten(list(files_changed)) as files_changed,
        flatten(list(files_created)) as files_created,
        max(last_edit) as last_edit,
        max(last_test) as last_test,
        arg_max(is_claim_unbacked, (parts.ended_at, parts.session_id)) as is_claim_unbacked,
        arg_min(first_task_id, (parts.started_at, first_task_id)) as first_task_id,
        arg_min(spec_path, (parts.started_at, parts.session_id)) as spec_path,
        list(distinct parts.session_id) as session_ids,
        list(distinct parts.branch) filter (not starts_with(parts.branch, '#')) as branches
    from work_parts as parts
    join (select distinct project, id, kind, session_id, bead, branch from spans) as owners
        on owners.session_id = parts.session_id
        and owners.bead is not distinct from parts.bead
        and owners.branch is not distinct from parts.branch
    group by all
),

bead_steps as (
    select session_id, seq, ts, position, bead, event, summary, evaluation
    from bead_seen
    where event not in ('viewed', 'created', 'commented')
    union all by name
    select session_id, seq, ts, task as bead, 'committed' as event from commit_seen where task is not null
),

tracked as (
    select
        project,
        steps.bead as id,
        min(ts) as started_at,
        max(ts) as ended_at,
        arg_max(event, (ts, seq, position)) filter (event in ('claimed', 'closed', 'reopened', 'failed')) as last_event,
        max(ts) filter (event = 'closed') as closed_at,
        bool_or(event <> 'committed') as is_in_tracker,
        arg_max(summary, (ts, seq)) as summary,
        arg_max(evaluation, (ts, seq)) as evaluation,
        list(distinct session_id) as session_ids,
        arg_max(spans.id, (ts, seq)) as booked_under
    from bead_steps as steps
    join spans using (session_id)
    where seq between from_seq and to_seq
    group by all
),

committed as (
    select
        project,
        entry_id as id,
        min(ts) as started_at,
        max(ts) as ended_at,
        list({ 'hash': hash, 'message': message, 'timestamp': ts, 'files': files } order by ts, hash) as commits,
        flatten(list(files) filter (is_from_git)) as files_changed,
        flatten(list(files_created)) as files_created
    from commits
    where entry_id is not null
    group by all
),

pull_request_titles as (
    select url, arg_max(title, (ts, seq)) as title from pull_request_seen group by all
),

-- A pull request belongs to the work that opened it, or else to the branch from which it was first edited.
pull_request_owners as (
    select project, id, url, ts
    from pull_request_seen
    join spans using (session_id)
    where seq between from_seq and to_seq and (event = 'created' or event in ('edited', 'ready') and kind = 'branch')
    qualify row_number() over (partition by url order by event <> 'created', ts, session_id, seq) = 1
),

proposed as (
    select project, id, list(url order by ts, url) as urls, arg_min(title, (ts, url)) as title
    from pull_request_owners
    join pull_request_titles using (url)
    group by all
),

knowledge_found as (
    select
        spans.project,
        coalesce(claims.bead, spans.id) as id,
        coalesce(entries.edited_type, best.type) = 'decision' as is_decision,
        coalesce(entries.edited_content, best.content) as content,
        min(claims.ts) as ts
    from entries
    join claims as best using (claim_id)
    join entry_claims as members on members.entry_id = entries.entry_id and not members.is_echo
    join claims on claims.claim_id = members.claim_id
    join spans on spans.session_id = claims.session_id and claims.seq between from_seq and to_seq
    where entries.status = 'active'
    group by all
),

learned as (
    select
        project,
        id,
        list(content order by ts, content) filter (is_decision) as decisions,
        list(content order by ts, content) filter (not is_decision) as lessons
    from knowledge_found
    group by all
),

joined as (
    select
        project,
        id,
        case
            when tracked.id is not null or coalesce(effort.kind, 'bead') = 'bead' then 'bead'
            when proposed.id is not null then 'pull_request'
            else effort.kind
        end as entry_kind,
        least(effort.started_at, tracked.started_at, committed.started_at) as first_at,
        greatest(effort.ended_at, tracked.ended_at, committed.ended_at) as last_at,
        list_sort(list_distinct(list_concat(effort.session_ids, tracked.session_ids))) as all_sessions,
        effort,
        tracked,
        committed,
        proposed
    from effort
    full join tracked using (project, id)
    full join committed using (project, id)
    left join proposed using (project, id)
),

described as (
    select
        joined.*,
        beads as bead,
        tasks.text as request,
        worker.harness,
        case when entry_kind = 'session' then sessions.title end as session_title,
        case
            when beads.is_reopened then null
            when tracked.last_event = 'closed' then tracked.closed_at
            when tracked.is_in_tracker then beads.closed_at
            else coalesce(beads.closed_at, last_at)
        end as completed_at,
        -- A bead may come from outside any session, so no parser reads its description.
        list_filter(
            regexp_extract_all(beads.description, '[\w./~-]+\.(?:md|mdx|rst|txt)\b'),
            lambda path: regexp_matches(
                path, '(?i)(^|[/_.-])(specs?|specification|plans?|designs?|prds?|rfcs?|proposals?|requirements\.md)($|[/_.-])'
            )
        )[1] as named_spec
    from joined
    left join beads using (project, id)
    left join tasks on tasks.task_id = effort.first_task_id
    left join local_sessions as sessions on sessions.session_id = joined.id
    left join local_sessions as worker on worker.session_id = all_sessions[1]
),

titled as (
    select
        *,
        list_filter([
            { 'source': 'bead', 'text': bead.title },
            { 'source': 'pull_request', 'text': proposed.title },
            { 'source': 'session', 'text': session_title },
            { 'source': 'commit', 'text': case when entry_kind = 'branch' then committed.commits[1].message end },
            { 'source': 'request', 'text': request },
            { 'source': 'commit', 'text': committed.commits[1].message },
            { 'source': 'id', 'text': case when entry_kind = 'session' then '(no request recorded)' else id end }
        ], lambda title: trim(title.text) <> '')[1] as best_title,
        trim(regexp_replace(best_title['text'][:400], '\s+', ' ', 'g')) as full_title
    from described
)

select
    id,
    entry_kind as kind,
    -- A title of more than 160 characters is cut between words, where it has any.
    case when length(full_title) <= 160 then full_title else regexp_replace(full_title[:160], ' \S{0,30}$', '') || '…' end
        as title,
    best_title.source as title_source,
    case when entry_kind = 'bead' then coalesce(bead.epic_id, nullif(regexp_extract(id, '^(.+?)(\.\d+)+$', 1), '')) end
        as epic_id,
    coalesce(bead.type = 'epic', false) as is_epic,
    project,
    case
        when completed_at is not null then 'done' when tracked.last_event = 'failed' then 'failed' else 'open'
    end as status,
    first_at as started_at,
    completed_at,
    last_at as last_active_at,
    greatest(0, round(epoch(coalesce(completed_at, last_at) - first_at)))::bigint as duration_seconds,
    least(duration_seconds, round(coalesce(effort.active_seconds, 0)))::bigint as active_seconds,
    coalesce(spend.responses, 0) as responses,
    coalesce(spend.unpriced_responses, 0) as unpriced_responses,
    coalesce(spend.input_tokens, 0) as input_tokens,
    coalesce(spend.output_tokens, 0) as output_tokens,
    coalesce(spend.cache_write_tokens, 0) as cache_write_tokens,
    coalesce(spend.cache_read_tokens, 0) as cache_read_tokens,
    coalesce(spend.tokens_total, 0) as tokens_total,
    case when spend.id is null then 0 else spend.cost_usd end as cost_usd,
    case when spend.id is null then nullif(tracked.booked_under, id) end as booked_under,
    coalesce(effort.iterations, 0) as iterations,
    list_sort(list_distinct(list_concat(
        effort.files_changed, list_filter(committed.files_changed, lambda path: not starts_with(path, '.beads/'))
    ))) as files_changed,
    list_sort(list_distinct(list_concat(effort.files_created, committed.files_created))) as files_created,
    coalesce(committed.commits, []) as commits,
    list_sort(coalesce(effort.branches, [])) as branches,
    coalesce(proposed.urls, []) as pull_requests,
    coalesce(bead.description, request[:6000]) as original_description,
    bead.acceptance_criteria,
    coalesce(bead.spec_path, named_spec, effort.spec_path) as spec_path,
    coalesce(tracked.summary, bead.close_reason) as approach_taken,
    tracked.evaluation,
    coalesce(learned.decisions, []) as key_decisions,
    coalesce(learned.lessons, []) as lessons_learned,
    all_sessions as sessions,
    harness,
    spend.models[1] as model,
    coalesce(spend.models, []) as models,
    case
        when effort.last_test is null then 'none'
        when (effort.last_edit.ts, effort.last_edit.seq) > (effort.last_test.ts, effort.last_test.seq)
            and effort.last_edit is not null then 'stale'
        else effort.last_test.result
    end as verification,
    coalesce(effort.is_claim_unbacked, false) as has_unbacked_test_claim,
    coalesce(spend.client_priced_responses, 0) as client_priced_responses,
    coalesce(spend.incomplete_responses, 0) as incomplete_responses
from titled
left join spend using (project, id)
left join learned using (project, id)
