-- One ledger entry with the commit that merged or squashed it: that of its pull request or branch (`is_own`), else the
-- one that brought most of its commits to the default branch. `share` is about how much of the entry it brought, and
-- `part` how much of what it brought is the entry's.
-- kept: project
-- only with: repo_commits
-- internal
with branches as (
    select project, id, unnest(branches) as merged_branch, started_at from entry_effort where kind <> 'session'
),

-- A commit's size is the square root of its changed lines, so that one generated file does not outweigh many commits.
sizes as (
    select project, hash, landed_by, sqrt(sum(len(added) + len(removed))) as size
    from repo_commits left join repo_changes using (project, hash)
    group by all
),

brought as (
    select
        project, id, landed_by as hash, least(sum(share), 1) as share,
        sum(share) / sum(sum(share)) over (partition by project, id) as committed_share,
        sum(part * size) / nullif(any_value(whole), 0) as part
    from entry_commits
    join (select *, sum(size) over (partition by project, landed_by) as whole from sizes) using (project, hash)
    where landed_by is not null
    group by project, id, landed_by
),

candidates as (
    select project, id, hash, 1 as rank
    from entry_pull_requests join repo_commits using (project)
    where pr = number and is_to_repository and committed_at >= ts - interval 1 minute
    union all
    select project, id, hash, 2
    from branches join repo_commits using (project, merged_branch)
    -- The default branch is merged into others too, and a branch's name may have served before.
    where committed_at >= started_at and (pr is not null or landed_by = hash)
    union all
    select project, id, hash, 4 - share from brought where share >= 0.2
)

select
    project, id, hash, rank <= 2 as is_own, if(is_own, coalesce(committed_share, 1), share) as share,
    if(rank = 1, 1, coalesce(part, 1)) as part, pr
from candidates
join repo_commits using (project, hash)
left join brought using (project, id, hash)
where rank <= 2 or pr is not null
qualify row_number() over (partition by project, id order by rank, committed_at, hash) = 1
