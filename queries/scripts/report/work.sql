-- One row per piece of work that was under way in the period, the costliest first. `split` divides the cost of all of
-- them, not only of those listed, by verification, and `outcomes` by outcome.
with chosen as (
    select
        id, kind, title, project, "user", status, last_active_at, active_seconds, cost_usd, tokens_total,
        client_priced_responses, harness, outcome, outcome_reason,
        verification, has_unbacked_test_claim, len(files_changed) as files, len(commits) as commits, len(shares) as people
    from ledger
    where tokens_total > 0 and ($project is null or project = $project)
        and ($since is null or last_active_at >= $since) and ($until is null or started_at < $until)
),

judged as (
    -- Work that changed nothing had nothing to test.
    select * replace (if(verification = 'none' and files = 0 and commits = 0, 'no_change', verification) as verification)
    from chosen
),

split as (
    select verification, count(*) as pieces, coalesce(sum(cost_usd), 0) as cost_usd from judged group by all
),

outcomes as (
    select outcome, coalesce(sum(cost_usd), 0) as cost_usd from chosen group by all
)

select
    *, count(*) over () as total, (select list(split) from split) as split, (select list(outcomes) from outcomes) as outcomes
from judged
order by cost_usd desc, tokens_total desc, project, id
limit $limit
