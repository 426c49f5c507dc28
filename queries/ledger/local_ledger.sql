-- One piece of work of this store's own sessions and commits, in one project.
-- internal
with marked as (
    select
        commits.*,
        -- A squash only repeats the earlier commits, which never reach the default branch themselves.
        action_id is null and is_on_default
            and (pr is not null or landed_by <> full_hash and full_hash not in (select hash from commit_edits where first_lines > 0))
            and ts > min(ts) filter (is_on_default is not true) over (partition by commits.project, entry_id) as is_squash
    from commits
    left join repo_commits on repo_commits.project = commits.project and repo_commits.hash = full_hash
    where entry_id is not null
),

committed as (
    select
        project,
        entry_id as id,
        min(ts) as started_at,
        max(ts) as ended_at,
        list({ 'hash': hash, 'message': message, 'timestamp': ts, 'files': files } order by ts, hash)
            filter (is_squash is not true) as commits,
        flatten(list(files) filter (is_from_git)) as files_changed,
        flatten(list(files_created)) as files_created
    from marked
    group by all
),

proposed as (
    select
        project,
        id,
        list(url order by ts, url) as urls,
        arg_min(number, (ts, number)) filter (is_to_repository) as number
    from entry_pull_requests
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
    from entry_effort as effort
    full join entry_tracking as tracked using (project, id)
    full join committed using (project, id)
    left join proposed using (project, id)
),

ended as (
    select
        joined.*,
        beads as bead,
        coalesce(outcome, 'unknown') as outcome,
        reason,
        case
            when entry_kind <> 'bead' then if(outcome in ('open', 'abandoned', 'reverted'), null, last_at)
            when beads.is_reopened then null
            when tracked.last_event = 'closed' then tracked.closed_at
            when tracked.is_in_tracker then beads.closed_at
            else coalesce(beads.closed_at, last_at)
        end as completed_at
    from joined
    left join beads using (project, id)
    left join work_outcomes using (project, id)
)

select
    id,
    entry_kind as kind,
    coalesce(
        wording.title.text, nullif(committed.commits[1].message, ''), if(entry_kind = 'session', '(no request recorded)', id)
    ) as title,
    coalesce(wording.title.witness, if(committed.commits[1].message <> '', 'commit', 'id')) as title_source,
    case
        when entry_kind <> 'bead' then tickets.ticket
        else coalesce(bead.epic_id, nullif(regexp_extract(id, '^(.+?)(\.\d+)+$', 1), ''))
    end as epic_id,
    coalesce(bead.type = 'epic', false) as is_epic,
    ended.project,
    case
        when completed_at is not null then 'done'
        when tracked.last_event = 'failed' or entry_kind <> 'bead' and outcome in ('abandoned', 'reverted') then 'failed'
        else 'open'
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
    coalesce(bead.description, tasks.text[:6000]) as original_description,
    bead.acceptance_criteria,
    coalesce(bead.spec_path, effort.spec_path) as spec_path,
    wording.approach.text as approach_taken,
    tracked.evaluation,
    coalesce(wording.decisions, []) as key_decisions,
    coalesce(wording.lessons, []) as lessons_learned,
    all_sessions as sessions,
    (
        select string_agg(distinct harness, ', ' order by harness) from local_sessions
        semi join (select unnest(all_sessions) as session_id) using (session_id)
    ) as harness,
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
    coalesce(spend.incomplete_responses, 0) as incomplete_responses,
    outcome,
    reason as outcome_reason,
    coalesce(proposed.number, merges.pr) as pull_request_number,
    tickets.ticket,
    wording.approach.witness as approach_source
from ended
left join entry_spend as spend using (project, id)
left join entry_wording as wording using (project, id)
left join entry_tickets as tickets using (project, id)
left join entry_merges as merges using (project, id)
left join tasks on tasks.task_id = effort.first_task_id
