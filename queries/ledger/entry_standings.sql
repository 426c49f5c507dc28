-- One ledger entry that sessions worked on, with where its changes stand in the repository that was read.
-- kept: project
-- only with: repositories
-- internal
with reverts as (
    select project, reverts as hash, hash as reverted_by, committed_at from repo_commits where is_on_default and reverts is not null
),

-- A revert that was itself reverted does not count.
undone as (
    select project, hash, min(committed_at) as reverted_at
    from reverts
    anti join (select project, hash as reverted_by from reverts) using (project, reverted_by)
    group by all
),

held as (
    select project, id, hash, share + 0.001 as weight from entry_commits
    union all
    select project, id, hash, 1 from entry_merges where is_own
),

committed as (
    select
        held.project,
        id,
        sum(weight) filter (made.is_on_default) as landed,
        max(landing.committed_at) as landed_at,
        sum(weight) filter (made.is_on_default and coalesce(undone.hash, whole.hash) is not null) as reverted,
        max(coalesce(undone.reverted_at, whole.reverted_at)) as reverted_at,
        max(made.committed_at) filter (made.is_reachable and not made.is_on_default) as waiting_since,
        not bool_or(made.is_reachable) as is_dropped
    from held
    join repo_commits as made using (project, hash)
    left join repo_commits as landing on (landing.project, landing.hash) = (made.project, made.landed_by)
    left join undone on (undone.project, undone.hash) = (made.project, made.hash)
    left join undone as whole on (whole.project, whole.hash) = (made.project, made.landed_by)
    group by all
),

holders as (
    select project, id, unnest(branches) as name from entry_effort where kind <> 'session'
    union
    select project, id, name
    from held join (select project, name, unnest(commits) as hash from repo_branches) using (project, hash)
),

branched as (
    select
        holders.project,
        id,
        bool_or(not is_gone) as has_branch,
        bool_or(len(commits) > 0) as has_unmerged_commits,
        max(committed_at) filter (not is_gone and len(commits) > 0) as branch_moved_at
    from holders
    join repo_branches as branch using (project, name)
    left join repo_commits on (repo_commits.project, hash) = (branch.project, tip)
    where not is_default
    group by all
),

tracked as (
    select distinct project, id, true as has_tracked_files
    from (select project, id, unnest(files_changed) as path from entry_effort) semi join repo_files using (project, path)
)

select
    project, id, head_at, committed.* exclude (project, id), branched.* exclude (project, id), has_tracked_files
from entry_effort
join (select project, max(head_at) as head_at from repositories group by all) using (project)
left join committed using (project, id)
left join branched using (project, id)
left join tracked using (project, id)
