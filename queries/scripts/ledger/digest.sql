-- One piece of work that was worked on in the period, or whose outcome came in it, the costliest first. Entries that
-- one pull request brought in are one piece, unless they only shared a long-lived branch.
with entries as (
    select
        -- Under a title, what tells of a small part of the work would pass for the whole.
        ledger.* replace (if(approach_share < 0.4, null, approach_taken) as approach_taken),
        decided_at,
        if(ledger.outcome = 'unknown' and len(files_changed) + len(commits) + len(pull_requests) = 0, 'unchanged', ledger.outcome)
            as section,
        (kind <> 'session', tokens_total, id) as size
    from ledger
    left join work_outcomes using (project, id)
    left join (select project, id, approach_share from entry_wording) using (project, id)
    where ($project is null or project = $project) and not (is_epic and tokens_total = 0)
)

select
    project,
    section,
    arg_max_null(columns('^(title|approach_taken|ticket|pull_request_number)$'), size),
    list(id order by size desc) as entries,
    list_sort(list_distinct(list("user"))) as users,
    round(sum(cost_usd::decimal(38, 10)), 6)::double as cost_usd,
    sum(tokens_total) as tokens_total,
    max(last_active_at) as last_active_at
from entries
group by project, section, if(kind = 'bead' or list_contains(sessions, id) and len(branches) > 0, id, coalesce('#' || pull_request_number, id))
having bool_or(
    ($until is null or started_at < $until) and last_active_at >= $since
    or ($until is null or decided_at < $until) and decided_at >= $since
)
order by cost_usd desc nulls last, project, entries
