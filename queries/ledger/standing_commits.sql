-- One commit that no bot made and that no amend or rebase has replaced. Both keep the author and the author date, which
-- is how the versions of a commit are matched. A replaced version still counts if it reached the default branch.
-- kept: project
-- only with: repo_commits
-- internal
select project, hash, authored_at, committed_at, author, subject, is_merge, landed_by, reverts
from repo_commits
where not is_bot
window
    amended as (partition by project, author, authored_at, parents),
    rebased as (partition by project, author, authored_at, subject)
qualify is_on_default or (is_on_default, is_reachable, committed_at, hash) = greatest(
    max((is_on_default, is_reachable, committed_at, hash)) over amended,
    max((is_on_default, is_reachable, committed_at, hash)) over rebased
)
